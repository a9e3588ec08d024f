// Posting without a Sender, and growing senders.
#include <algorithm>
#include <atomic>
#include <eventsys/mailbox.hpp>
#include <functional>
#include <stdexcept>
#include <thread>

#include "support/fixtures.hpp"
#include "support/heap.hpp"

namespace {

struct JobText {
  int job;
  std::string number;
};

/// Its copy runs an action.
struct Meddler {
  explicit Meddler(std::function<void()> meddle) : action(std::move(meddle)) {}
  Meddler(const Meddler& other) { other.action(); }
  Meddler& operator=(const Meddler&) = delete;
  std::function<void()> action;
};

struct Jobs : BusTest {
  template <class Job>
  static void run_on_threads(int count, Job job) {
    std::vector<std::thread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int number = 0; number < count; ++number) threads.emplace_back(job, number);
    for (std::thread& thread : threads) thread.join();
  }
  void log_pings() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
  }

  std::unique_ptr<ev::Mailbox> mailbox{new ev::Mailbox(bus)};
};

TEST_F(Jobs, MayAllBeJoinedBeforeTheDrainAndEachArrivesInOrder) {
  const int each = 21000;
  std::vector<int> next(4);
  int wrong = 0;
  const auto hear = [&](std::uint64_t job, int number) {
    wrong += number != next.at(static_cast<std::size_t>(job))++;
  };
  bus.subscribe<Ping>([&](const Ping& ping) { hear(bus.current_key().value(), ping.value); });
  bus.subscribe<JobText>(
      [&](const JobText& text) { hear(static_cast<unsigned>(text.job), std::stoi(text.number)); });
  run_on_threads(4, [this](int job) {
    ev::Sender sender = mailbox->sender(ev::growing);
    for (int number = 0; number < each; number += 3) {
      ev::KeyedSender at_job = job < 3 ? mailbox->at(job) : sender.at(job);
      at_job.post(Ping{number});
      at_job.try_post<Ping>(number + 1);
      JobText text = {job, std::to_string(number + 2)};
      job < 3 ? mailbox->post(text) : sender.post(std::move(text));
    }
  });
  EXPECT_EQ(mailbox->drain(), 4U * each);
  EXPECT_EQ(wrong, 0);
}

TEST_F(Jobs, PostsWithoutASenderKeepOneOrderAcrossThreads) {
  std::vector<int> heard;
  bus.subscribe<Ping>([&](const Ping& ping) { heard.push_back(ping.value); });
  bus.subscribe<JobText>([&](const JobText& text) { heard.push_back(text.job); });
  std::atomic<int> turn{0};
  run_on_threads(4, [&](int job) {
    for (int own = job; own < 400; own += 4) {
      while (turn != own) std::this_thread::yield();
      own % 3 == 0 ? mailbox->post(JobText{own, ""}) : mailbox->post(Ping{own});
      ++turn;
    }
  });
  EXPECT_EQ(mailbox->drain(), 400U);
  EXPECT_TRUE(std::is_sorted(heard.begin(), heard.end()));
}

TEST_F(Jobs, HandlerMayPostAgainAtTheLimit) {
  mailbox->set_limit(240);
  bus.subscribe<Ping>([this] { EXPECT_TRUE(mailbox->try_post(Ping{})); });
  while (mailbox->try_post(Ping{})) {
  }
  EXPECT_EQ(mailbox->drain() + mailbox->drain(), 20U);
}

TEST_F(Jobs, SendersAreDrainedInTheOrderInWhichTheyWereMade) {
  log_pings();
  std::vector<ev::Sender> senders;
  senders.reserve(6);
  for (int job = 0; job < 6; ++job) {
    senders.push_back(job % 2 == 0 ? mailbox->sender(ev::growing) : mailbox->sender(1024));
  }
  const auto run_frame = [&] {
    log.clear();
    run_on_threads(
        6, [&](int job) { senders[static_cast<std::size_t>(5 - job)].post<Ping>(5 - job); });
    mailbox->drain();
  };
  run_frame();
  EXPECT_EQ(log, "012345");
#if EVENTSYS_HAS_EXCEPTIONS
  bus.subscribe<Pong>([] { throw std::runtime_error("thrown"); });
  senders[2].post(Pong{});
  senders[2].post(Ping{9});
  EXPECT_THROW(mailbox->drain(), std::runtime_error);
  run_frame();
  EXPECT_EQ(log, "3450192");
#endif
  run_frame();
  EXPECT_EQ(log, "012345");
}

TEST_F(Jobs, EachHasTheLimitWhichADrainLifts) {
  mailbox->set_limit(24000);
  ev::Sender sender = mailbox->sender(ev::growing);
  for (int round = 0; round < 3; ++round) {
    std::size_t accepted = 0;
    while (sender.try_post(Ping{})) ++accepted;
    while (mailbox->try_post(Ping{})) ++accepted;
    EXPECT_EQ(accepted, 2000U);
    Tally tally;
    EXPECT_FALSE(mailbox->try_post(Counted(tally)));
    EXPECT_EQ(tally.moves, 0);
#if EVENTSYS_HAS_EXCEPTIONS
    EXPECT_THROW(sender.post(Ping{}), ev::Error);
    try {
      mailbox->post(Ping{});
      ADD_FAILURE();
    } catch (const ev::Error& error) {
      EXPECT_STREQ(
          error.what(),
          "eventsys: a sender cannot post Ping: it would take the mailbox past its limit of "
          "24000 bytes. Drain more often, or call Mailbox::set_limit.");
    }
#endif
    EXPECT_EQ(mailbox->drain(), accepted);
  }
}

TEST_F(Jobs, DefaultLimitIs256MiBWithHeadersOfAtMost80Bytes) {
  struct Mebibyte {
    Mebibyte() {}  // Leaves the memory untouched.
    char bytes[(1 << 20) - 80];
  };
  int accepted = 0;
  while (accepted < 300 && mailbox->at(1).try_post<Mebibyte>()) ++accepted;
  EXPECT_EQ(accepted, 256);
}

TEST_F(Jobs, SteadyLoadAllocatesNothing) {
  const auto run_frames = [this] {
    for (int frame = 0; frame < 10; ++frame) {
      for (int each = 0; each < 3000; ++each) mailbox->at(each).post(Ping{});
      mailbox->drain();
    }
  };
  run_frames();
  EXPECT_EQ(heap::allocations_in(run_frames), 0U);
}

TEST_F(Jobs, SendersThatEndOrFallSilentLeaveLittleMemory) {
  std::vector<ev::Sender> silent(60);
  const std::ptrdiff_t before = heap::live_bytes();
  for (ev::Sender& sender : silent) {
    sender = mailbox->sender(ev::growing);
    for (int each = 0; each < 2000; ++each) sender.post(Ping{});
    for (int job = 0; job < 20; ++job) mailbox->sender(ev::growing).post(Ping{});
    ASSERT_EQ(mailbox->drain(), 2020U);
    ASSERT_LT(heap::live_bytes() - before, 1 << 20);
  }
}

TEST_F(Jobs, IdleMailboxGivesItsPeakBack) {
  struct Huge {
    char bytes[1 << 20];
  };
  for (int way = 0; way < 3; ++way) {
    ev::Sender sender = mailbox->sender();
    const std::ptrdiff_t before = heap::live_bytes();
    for (int each = 0; each < 20000; ++each) mailbox->at(each).post(Ping{});
    for (int each = 0; each < 20000; ++each) sender.post(Ping{});
    sender.post<Huge>();
    bus.at(-1).clear();
    ASSERT_EQ(mailbox->drain(), 40001U);
    for (int frame = 0; frame < 500; ++frame) {
      if (way == 0) mailbox->drain();
      if (way == 1) mailbox->wait_for(std::chrono::seconds(0));
    }
    if (way == 2) bus.shrink_to_fit();
    EXPECT_LT(heap::live_bytes() - before, 32 << 10) << way;
  }
}

TEST_F(Jobs, SteadyLoadOfManySendersAndLargeEventsAllocatesNothing) {
  struct Large {
    char bytes[20000];
  };
  std::vector<ev::Sender> senders(100);
  for (ev::Sender& sender : senders) sender = mailbox->sender();
  const auto run_frames = [&] {
    for (int frame = 0; frame < 200; ++frame) {
      for (ev::Sender& sender : senders) sender.post(JobText());
      senders[0].post<Large>();
      mailbox->drain();
    }
  };
  run_frames();
  EXPECT_EQ(heap::allocations_in(run_frames), 0U);
}

TEST_F(Jobs, ConstructorMayPostWithItsSenderOrDestroyIt) {
  log_pings();
  bus.subscribe<Meddler>(note('m'));
  ev::Sender sender = mailbox->sender();
  sender.post(Meddler([&] {
    for (int each = 0; each < 3; ++each) sender.post(Ping{each});
    EXPECT_EQ(mailbox->drain(), 0U);
  }));
  sender.post(Meddler([&] {
    sender = ev::Sender();
    mailbox->drain();
  }));
  mailbox->drain();
  EXPECT_EQ(log, "m012m");
}

TEST_F(Jobs, HandlersAndConstructorsMayPostOrDestroyTheMailbox) {
  log_pings();
  bus.subscribe<Meddler>([this] { mailbox->post(Ping{2}); });
  mailbox->post(Meddler([this] { mailbox->post(Ping{1}); }));
  EXPECT_EQ(mailbox->drain(), 2U);
  EXPECT_EQ(log, "1");

  Tally tally;
  ev::Sender sender = mailbox->sender(ev::growing);
  sender.post<Counted>(tally);
  mailbox->post<Counted>(tally);
  EXPECT_TRUE(mailbox->post(Meddler([this] { mailbox.reset(); })));
  EXPECT_EQ(tally.alive, 0);
  EXPECT_FALSE(sender.post(Ping{}) || sender.post<Counted>(tally));
}

TEST_F(Jobs, MailboxMayEndAsSoonAsThePostHasArrived) {
  for (int round = 0; round < 200; ++round) {
    mailbox.reset(new ev::Mailbox(bus));
    ev::Mailbox* const target = mailbox.get();
    std::thread job([=] { round % 4 < 2 ? target->post(Ping{}) : target->post(JobText{}); });
    while (mailbox->drain() == 0) {
      EXPECT_TRUE(round % 2 == 0 || mailbox->wait_for(std::chrono::hours(1)));
    }
    mailbox.reset();
    job.join();
  }
}

TEST_F(Jobs, WakeTheHookAndFollowAMovedBus) {
  log_pings();
  mailbox->on_wake([this] { log += 'w'; });
  mailbox->post(Ping{1});
  mailbox->post(Ping{2});
  {
    const ev::Bus moved = std::move(bus);
    mailbox->drain();
  }
  EXPECT_EQ(log, "w12");
  mailbox->drain();
  EXPECT_FALSE(mailbox->post(Ping{}));
}

TEST_F(Jobs, ObserversHearWhoPosted) {
  struct Posts : ev::Observer {
    void on_post(const ev::PostInfo& post) noexcept override { all.push_back(post); }
    std::vector<ev::PostInfo> all;
  } posts;
  const ev::ScopedConnection watching = bus.observe(posts);
  log_pings();
  mailbox->at(3).post(Ping{4});
  mailbox->drain();
  ASSERT_EQ(posts.all.size(), 1U);
  EXPECT_EQ(posts.all[0].key, 3);
  EXPECT_NE(posts.all[0].caller, nullptr);
  EXPECT_EQ(log, "4");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Jobs, ConstructorThatThrowsLeavesOnlyWhatItPosted) {
  log_pings();
  ev::Sender sender = mailbox->sender();
  for (const int nested : {0, 1, 500}) {
    const Meddler failing([&] {
      for (int each = 0; each < nested; ++each) sender.post(Pong{});
      throw std::runtime_error("no");
    });
    EXPECT_THROW(sender.post(failing), std::runtime_error);
    EXPECT_EQ(mailbox->wait_for(std::chrono::seconds(0)), nested != 0);
    sender.post(Ping{1});
    EXPECT_EQ(mailbox->drain(), static_cast<std::size_t>(nested) + 1);
  }
  EXPECT_EQ(log, "111");
}

TEST_F(Jobs, FailedAllocationLosesNothingAndUsesNoRoom) {
  for (std::size_t successes = 0; successes < 5; ++successes) {
    mailbox.reset(new ev::Mailbox(bus));
    mailbox->set_limit(150);
    Tally tally;
    try {
      const heap::FailAfter failing(successes);
      mailbox->post<Counted>(tally);
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(tally.alive, 0);
      mailbox->post<Counted>(tally);
    }
    EXPECT_EQ(mailbox->drain(), 1U);
    EXPECT_EQ(tally.alive, 0);
  }
}
#endif

}  // namespace
