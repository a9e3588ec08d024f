// What a bus's teardown and its memory do to timers and mail.
#include <eventsys/mailbox.hpp>
#include <eventsys/timers.hpp>

#include "support/arena.hpp"
#include "support/fixtures.hpp"

namespace {

using std::chrono::seconds;

struct Clearing : BusTest {
  enum class Entity { orc, elf };
  enum class Slot { first };
  struct LastWords {
    std::shared_ptr<void> token;
  };

  /// Leaves the event in each place outside the bus, which makes four.
  template <class E>
  void leave_everywhere(ev::EventKey key, const E& event) {
    timers.at(key).every(seconds(1), event);
    menu_timers.at(key).after(seconds(1), event).pause();
    sender.at(key).post(event);
    mailbox->at(key).post(event);
  }

  std::size_t run_frame() { return timers.advance(seconds(1)) + (mailbox ? mailbox->drain() : 0); }

  ev::Timers timers{bus};
  ev::Timers menu_timers{bus};
  std::unique_ptr<ev::Mailbox> mailbox{new ev::Mailbox(bus)};
  ev::Sender sender = mailbox->sender();
};

TEST_F(Clearing, KeyEndsItsTimersAndMailAndLeavesOtherKeysAndKinds) {
  Tally tally;
  bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
  leave_everywhere(Entity::orc, Counted(tally));
  leave_everywhere(Entity::elf, Ping{1});
  leave_everywhere(Entity::orc, Ping{9});
  leave_everywhere(Slot::first, Ping{2});
  leave_everywhere({}, Ping{3});
  EXPECT_EQ(bus.at(Entity::orc).clear(), 8U);
  EXPECT_EQ(tally.alive, 0);
  EXPECT_EQ(timers.at(0).clear(), 0U);
  run_frame();
  EXPECT_EQ(log, "123123123");
}

TEST_F(Clearing, BusEndsAllTimersAndMailButNoLaterOnes) {
  leave_everywhere(7, Ping{});
  leave_everywhere({}, Ping{});
  EXPECT_EQ(bus.clear(), 8U);
  EXPECT_FALSE(mailbox->wait_for(seconds(0)));
  EXPECT_EQ(timers.pending() + menu_timers.pending() + run_frame(), 0U);
  leave_everywhere(7, Ping{});
  EXPECT_EQ(run_frame(), 3U);
}

TEST_F(Clearing, HandlerEndsTheRestOfItsDrainOrAdvance) {
  for (const bool by_mail : {false, true}) {
    bus.at(7).subscribe<Ping>([this] { log += std::to_string(bus.at(7).clear()); });
    leave_everywhere(7, Ping{});
    leave_everywhere(8, Pong{});
    EXPECT_EQ(by_mail ? mailbox->drain() : timers.advance(seconds(1)), by_mail ? 3U : 2U);
    bus.clear();
  }
  EXPECT_EQ(log, "54");
}

TEST_F(Clearing, DestructorCannotDeliverWhatIsEndedAndMayDestroyTheMailbox) {
  for (const bool destroys : {false, true}) {
    Tally tally;
    bus.subscribe<Counted>(note('x'));
    leave_everywhere(7, Counted(tally));
    const auto meddle = [this, destroys] {
      for (int each = 0; mailbox && each < 1000; ++each) sender.post(Ping{});
      run_frame();
      bus.shrink_to_fit();
      if (destroys) mailbox.reset();
    };
    bus.at(7).post(LastWords{on_destruction(meddle)});
    timers.at(7).after(seconds(1), LastWords{on_destruction(meddle)});
    sender.at(7).post(LastWords{on_destruction(meddle)});
    leave_everywhere(7, Counted(tally));
    EXPECT_EQ(bus.at(7).clear(), 11U);
    EXPECT_EQ(tally.alive, 0);
  }
  EXPECT_EQ(log, "");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST(FullResource, LosesNoStoredEventAndNoRetainedValue) {
  struct Idle : ev::Observer {
  } idle;
  for (std::size_t failing = 1, thrown = 1; thrown != 0; ++failing) {
    CheckedArena arena;
    ev::Bus bus(arena);
    ev::Timers timers(bus);
    ev::Mailbox mailbox(bus);
    int heard = 0;
    bus.retain<Ping>(ev::per_key);
    bus.subscribe<Ping>([&heard] { ++heard; });
    for (int key = 0; key < 40; key += 4) {
      bus.at(key).post(Ping{});
      bus.at(key + 1).post_latest(Ping{});
      timers.at(key + 2).after(seconds(0), Ping{});
      mailbox.at(key + 3).post(Ping{});
    }
    mailbox.post(Pong{});  // The bus has yet to meet it.
    arena.failing_call = arena.calls + failing;
    std::size_t delivered_last = 0;
    thrown = 0;
    for (int attempt = 0; attempt < 2; ++attempt) {
      try {
        bus.drain();
        timers.advance(seconds(1));
        const ev::ScopedConnection watching = bus.observe(idle);
        delivered_last += mailbox.drain();
      } catch (const CheckedArena::Full&) {
        ++thrown;
      }
    }
    arena.failing_call = 0;
    ASSERT_NE(delivered_last, 0U) << failing;
    ASSERT_EQ(heard, 40) << failing;
    bus.subscribe<Ping>([&heard] { --heard; }, ev::catch_up);
    ASSERT_EQ(heard, 0) << failing;
  }
}
#endif

}  // namespace
