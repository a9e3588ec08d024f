#include <array>
#include <atomic>
#include <eventsys/mailbox.hpp>
#include <future>
#include <stdexcept>
#include <thread>

#include "support/arena.hpp"
#include "support/fixtures.hpp"
#include "support/heap.hpp"

namespace {

using std::chrono::hours;
using std::chrono::milliseconds;

struct Letter {
  std::size_t from;
  std::string number;
};

struct Mail : BusTest {
  Mail() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
  }
  std::unique_ptr<ev::Mailbox> mailbox{new ev::Mailbox(bus)};
};

TEST_F(Mail, FourSendersArriveOnceAndInOrderOnTheDrainingThread) {
  const int each = 6000;
  std::array<int, 4> next = {};
  const std::thread::id here = std::this_thread::get_id();
  int wrong = 0;
  const auto hear = [&](std::size_t from, int number) {
    wrong += number != next.at(from)++ || std::this_thread::get_id() != here;
  };
  bus.subscribe<Letter>([&](const Letter& letter) { hear(letter.from, std::stoi(letter.number)); });
  bus.subscribe<Pong>([&](const Pong& pong) {
    const ev::EventKey key = bus.current_key();
    hear(static_cast<std::size_t>(key.has_value() ? int(key.value()) : pong.value % 4),
         pong.value / 4);
  });

  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int from = 0; from < 4; ++from) {
    threads.emplace_back([this, from] {
      ev::Sender sender = mailbox->sender(std::size_t{200} << (3 * from));
      for (int number = 0; number < each; number += 3) {
        sender.post(Pong{number * 4 + from});
        sender.post(Letter{static_cast<std::size_t>(from), std::to_string(number + 1)});
        while (!sender.at(from).try_post<Pong>((number + 2) * 4)) std::this_thread::yield();
      }
    });
  }
  for (std::size_t heard = 0; heard < std::size_t{4} * each; heard += mailbox->drain()) {
    EXPECT_TRUE(mailbox->wait_for(hours::max()));
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(next, (std::array<int, 4>{{each, each, each, each}}));
  EXPECT_FALSE(mailbox->wait_for(milliseconds(1)));
}

TEST_F(Mail, FullSenderRefusesTryPostAndKeepsTheArgument) {
  ev::Sender sender = mailbox->sender(96);
  int accepted = 0;
  while (sender.try_post(Ping{accepted})) ++accepted;
  EXPECT_EQ(accepted, 4);
  Tally tally;
  EXPECT_FALSE(sender.try_post(Counted(tally)));
  EXPECT_EQ(tally.moves, 0);
  EXPECT_EQ(mailbox->drain(), 4U);
  EXPECT_TRUE(sender.try_post(Counted(tally)));
  mailbox.reset();
  EXPECT_EQ(tally.alive, 0);
}

TEST_F(Mail, DefaultSenderMayBeJoinedBeforeTheDrain) {
  std::thread(
      [](ev::Sender sender) {
        for (int count = 0; count < 100000; ++count) sender.post(Pong{count});
      },
      mailbox->sender())
      .join();
  EXPECT_EQ(mailbox->drain(), 100000U);
}

TEST_F(Mail, DefaultRoomIsTheLimitAsItIsNow) {
  ev::Sender sender = mailbox->sender();
  sender.post(Pong{});
  mailbox->set_limit(2400);
  int accepted = 1;
  while (sender.try_post(Pong{})) ++accepted;
  EXPECT_EQ(accepted, 100);
  EXPECT_TRUE(mailbox->sender().try_post(Pong{}));
}

TEST_F(Mail, FullSenderWaitsForADrainAClearAHigherLimitOrTheBusesEnd) {
  mailbox->set_limit(24);
  for (int way = 0; way < 4; ++way) {
    ev::Sender sender = mailbox->sender();
    while (sender.at(ev::EventKey()).try_post(Pong{})) {
    }
    std::future<bool> posted = std::async(std::launch::async, [&] { return sender.post(Pong{}); });
    EXPECT_EQ(posted.wait_for(milliseconds(10)), std::future_status::timeout);
    if (way == 0) mailbox->drain();
    if (way == 1) bus.clear();
    if (way == 2) mailbox->set_limit(48);
    if (way == 3) bus = ev::Bus();
    EXPECT_EQ(posted.get(), way != 3);
  }
}

TEST_F(Mail, RoomCountsAHeaderOfAtMost56Bytes) {
  struct alignas(8) Owning {
    std::string text;
  };
  ev::Sender sender = mailbox->sender(10 * (56 + sizeof(Owning)));
  int accepted = 0;
  while (sender.at(1).try_post(Owning())) ++accepted;
  EXPECT_EQ(accepted, 10);
}

TEST_F(Mail, AlignedEventThatFillsTheRoomAlwaysFits) {
  struct alignas(64) Big {
    char bytes[896];
  };
  bus.subscribe<Big>(
      [&](const Big& big) { EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&big) % 64, 0U); });
  ev::Sender sender = mailbox->sender(1024);
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(sender.try_post(Big()));
    ASSERT_EQ(mailbox->drain(), 1U);
  }
}

TEST_F(Mail, MailboxMayDieFirstAndWakesWaitingSenders) {
  const auto token = std::make_shared<int>();
  struct Held {
    std::shared_ptr<int> share;
  };
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int count = 0; count < 4; ++count) {
    threads.emplace_back(
        [&token](ev::Sender sender) {
          while (sender.post(Held{token})) {
          }
          EXPECT_FALSE(sender.try_post(Ping{}) || sender.post(Ping{}));
        },
        mailbox->sender(256));
  }
  for (std::size_t heard = 0; heard < 100; heard += mailbox->drain()) mailbox->wait_for(hours(1));
  mailbox.reset();
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(token.use_count(), 1);
}

// No public call stops a mailbox between the first two steps of its closing.
TEST(Lane, SenderThatWasRefusedByTheClosingStaysRefused) {
  using namespace ev::detail;
  for (const bool is_locked : {false, true}) {
    const Shared<MailboxShare> mailbox(new MailboxShare);
    const Shared<Lane> lane(new Lane(mailbox, LaneOptions{256, !is_locked, is_locked}));
    const Posting posting = {ev::EventKey(), true};
    using Large = std::array<char, 230>;
    ASSERT_TRUE(lane->post_bytes(TypeOf<Ping>::value, Ping{}, posting));
    mailbox->wakeups.close();
    EXPECT_FALSE(lane->post_bytes(TypeOf<Large>::value, Large(), posting));
    EXPECT_FALSE(lane->post_bytes(TypeOf<Ping>::value, Ping{}, posting));
  }
}

TEST_F(Mail, SenderMayDieFirstAndItsRoomIsThenFreed) {
  const std::ptrdiff_t before = heap::live_bytes();
  mailbox->sender().post(Ping{1});
  mailbox->sender().post(Ping{2});
  EXPECT_EQ(mailbox->drain(), 2U);
  EXPECT_EQ(heap::live_bytes(), before);
  EXPECT_EQ(log, "12");
  EXPECT_FALSE(ev::Sender().post(Ping{}));
}

TEST_F(Mail, SendersThatNeverPostDoNotPileUp) {
  for (const bool mailbox_looks : {false, true}) {
    const std::ptrdiff_t before = heap::live_bytes();
    for (int job = 0; job < 1000; ++job) {
      const ev::Sender quiet = mailbox->sender();
      EXPECT_FALSE(mailbox_looks && mailbox->wait_for(milliseconds(0)));
    }
    EXPECT_LT(heap::live_bytes() - before, 4096) << mailbox_looks;
  }
}

TEST_F(Mail, PostThatOverlapsTheMailboxsEndIsDestroyedBeforeItReturns) {
  struct Closing {
    explicit Closing(std::unique_ptr<ev::Mailbox>* doomed, Tally* tally) : counted(*tally) {
      doomed->reset();
    }
    Counted counted;
  };
  Tally tally;
  ev::Sender sender = mailbox->sender();
  sender.post<Counted>(tally);
  EXPECT_TRUE(sender.post<Closing>(&mailbox, &tally));
  EXPECT_EQ(tally.alive, 0);
  EXPECT_FALSE(sender.post<Counted>(tally));
}

TEST_F(Mail, MailboxThatAHandlerDestroysLeavesNoPostPending) {
  Tally tally;
  ev::Sender first = mailbox->sender();
  ev::Sender second = mailbox->sender();
  bus.subscribe<Pong>([&](const Pong&) {
    mailbox.reset();
    log += std::to_string(tally.alive);
  });
  first.post(Pong{});
  first.post<Counted>(tally);
  second.post<Counted>(tally);
  EXPECT_EQ(mailbox->drain(), 1U);
  EXPECT_EQ(log, "0");
}

TEST(MailLifetimes, HandlerMayDestroyTheMailboxOrTheBus) {
  for (const bool bus_first : {false, true}) {
    Tally tally;
    std::unique_ptr<ev::Bus> bus(new ev::Bus);
    std::unique_ptr<ev::Mailbox> mailbox(new ev::Mailbox(*bus));
    bus->subscribe<Counted>([&](const Counted& event) {
      bus_first ? bus.reset() : mailbox.reset();
      EXPECT_EQ(event.value, 1);
    });
    ev::Sender sender = mailbox->sender();
    sender.post<Counted>(tally, 1);
    sender.post<Counted>(tally, 2);
    EXPECT_EQ(mailbox->drain(), 1U);
    EXPECT_EQ(tally.alive, 0);
    EXPECT_FALSE(sender.post(Ping{}));
  }
}

TEST(MailLifetimes, NeitherMailboxNorSenderNeedsTheResourceOfABusThatIsGone) {
  std::unique_ptr<ev::Mailbox> mailbox;
  ev::Sender sender;
  Tally tally;
  {
    CheckedArena arena;  // It checks that all is back.
    ev::Bus bus(arena);
    mailbox.reset(new ev::Mailbox(bus));
    sender = mailbox->sender();
    sender.post<Counted>(tally);
  }
  EXPECT_EQ(tally.alive, 0);
  EXPECT_FALSE(mailbox->post(Ping{}));
  EXPECT_EQ(mailbox->drain(), 0U);
  mailbox.reset();
  std::thread([](ev::Sender last) { EXPECT_FALSE(last.post(Ping{})); }, std::move(sender)).join();
}

TEST_F(Mail, DrainEndsAndHandlersRunUnderNoLock) {
  ev::Sender sender = mailbox->sender();
  bus.subscribe<Ping>([&](const Ping& ping) {
    std::thread([&] { mailbox->sender().post(Pong{}); }).join();
    sender.post(Ping{ping.value + 1});
    EXPECT_EQ(mailbox->drain(), 0U);
  });
  sender.post(Ping{1});
  EXPECT_EQ(mailbox->drain(), 1U);
  EXPECT_EQ(mailbox->drain(), 2U);
  EXPECT_EQ(log, "12");
}

TEST_F(Mail, HookIsCalledOncePerNeededDrain) {
  ev::Sender sender = mailbox->sender();
  sender.post(Ping{1});
  mailbox->on_wake([&] { log += '!'; });
  sender.post(Ping{2});
  mailbox->drain();
  sender.post(Ping{3});
  sender.post(Ping{4});
  mailbox->drain();
  mailbox->on_wake(nullptr);
  sender.post(Ping{5});
  EXPECT_EQ(log, "!12!34");
}

TEST_F(Mail, LoopThatDrainsOnlyWhenWokenMissesNothing) {
  std::atomic<int> wakes{0};
  std::atomic<int> answered{0};
  mailbox->on_wake([&] { ++wakes; });
  bus.subscribe<Pong>([&](const Pong&) { ++answered; });
  std::thread thread(
      [&](ev::Sender sender) {
        for (int sent = 1; sent <= 4000; ++sent) {
          sender.post(Pong{});
          while (sent % 2 == 0 && answered < sent) std::this_thread::yield();
        }
      },
      mailbox->sender());
  while (answered < 4000) {
    if (wakes.exchange(0) != 0) mailbox->drain();
    std::this_thread::yield();
  }
  thread.join();
  EXPECT_EQ(mailbox->drain(), 0U);
}

TEST_F(Mail, HookIsNotRunningOnceTheMailboxIsGone) {
  std::promise<void> entered;
  bool left = false;
  mailbox->on_wake([&] {
    entered.set_value();
    std::this_thread::sleep_for(milliseconds(20));
    left = true;
  });
  std::thread thread([](ev::Sender sender) { sender.post(Ping{}); }, mailbox->sender());
  entered.get_future().wait();
  mailbox.reset();
  EXPECT_TRUE(left);
  thread.join();
}

TEST_F(Mail, SenderWithARoomNeverAllocates) {
  ev::Sender sender = mailbox->sender(1000);
  mailbox->on_wake([] {});
  EXPECT_EQ(heap::allocations_in([&] {
              for (int frame = 0; frame < 100; ++frame) {
                sender.post(Pong{});
                sender.at(frame).post(Pong{});
                while (frame % 3 == 0 && sender.try_post(Pong{})) {
                }
                mailbox->drain();
              }
            }),
            0U);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Mail, ThrowKeepsTheRestAndAsksForAnotherDrain) {
  bus.subscribe<Pong>([](const Pong&) { throw std::domain_error("no"); });
  ev::Sender sender = mailbox->sender();
  mailbox->on_wake([&] { log += '!'; });
  sender.post(Pong{});
  sender.post(Ping{1});
  EXPECT_THROW(mailbox->drain(), std::domain_error);
  EXPECT_EQ(mailbox->drain(), 1U);
  EXPECT_EQ(log, "!!1");
}

TEST_F(Mail, SenderWhoseEventsThrowStarvesNobody) {
  bus.subscribe<Pong>([](const Pong&) { throw std::domain_error("no"); });
  ev::Sender senders[] = {mailbox->sender(), mailbox->sender(), mailbox->sender()};
  for (int count = 0; count < 10; ++count) senders[0].post(Pong{});
  for (int count = 0; count < 10; ++count) senders[1].post(Pong{});
  senders[2].post(Ping{1});
  senders[2].post(Ping{2});
  for (int drain = 0; drain < 3; ++drain) EXPECT_THROW(mailbox->drain(), std::domain_error);
  EXPECT_EQ(log, "12");
}

TEST_F(Mail, WhatCouldNeverFitOrWouldWaitForItselfIsAnError) {
  struct Big {
    char bytes[200];
  };
  EXPECT_THROW(mailbox->sender(63), ev::Error);
  EXPECT_THROW(mailbox->sender((std::size_t{1} << 30) + 1), ev::Error);
  ev::Sender sender = mailbox->sender(64);
  EXPECT_THROW(sender.post(Big()), ev::Error);
  bus.subscribe<Pong>([&](const Pong&) {
    for (;;) sender.post(Ping{});
  });
  sender.post(Pong{});
  EXPECT_THROW(mailbox->drain(), ev::Error);
}
#endif

#if !defined(NDEBUG)
TEST_F(Mail, DebugBuildCatchesASecondThreadInsideTheBus) {
  Errors errors(bus);
  bus.subscribe<Pong>([&](const Pong&) { std::thread([&] { bus.raise(Ping{1}); }).join(); });
  bus.raise(Pong{});
  EXPECT_TRUE(errors.one_with("Mailbox"));
  std::thread([&] { bus.raise(Ping{2}); }).join();
  EXPECT_EQ(log, "2");
}
#endif

}  // namespace
