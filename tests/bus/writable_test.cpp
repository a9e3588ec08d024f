#include <eventsys.h>

#include "support/fixtures.hpp"

namespace {

struct Attack {
  int amount;
  EVENTSYS_WRITABLE;
};
struct Loot {
  std::unique_ptr<int> item;
  EVENTSYS_WRITABLE;
};

struct Writable : BusTest {
  Writable() {
    bus.subscribe<Attack>([](Attack& attack) { attack.amount += 1; });
    bus.subscribe<Attack>([this](Attack copy) { seen = ++copy.amount; });
    bus.subscribe<Attack>(this, &Writable::twice);
    bus.subscribe<Attack>([this](const Attack& attack) { seen = attack.amount; }, ev::priority(-1));
  }
  void twice(Attack& attack) const { attack.amount *= factor; }

  int factor = 2;
  int seen = 0;
};

TEST_F(Writable, HandlersAndTheRaiserSeeWhatEarlierOnesWrote) {
  bus.at(1).subscribe<Attack>([](Attack& attack) { attack.amount -= 5; });
  Attack attack{10};
  bus.at(1).raise(attack);
  EXPECT_EQ(seen, 12);
  EXPECT_EQ(attack.amount, 12);
  bus.raise<Attack>(3);
  EXPECT_EQ(seen, 8);
}

TEST_F(Writable, ConstAndPostedEventsAreCopies) {
  static const Attack constant = {10};
  bus.raise(constant);
  EXPECT_EQ(seen, 22);
  Attack posted{1};
  bus.post(posted);
  bus.drain();
  EXPECT_EQ(seen, 4);
  EXPECT_EQ(posted.amount + constant.amount, 11);
}

TEST_F(Writable, LongRunsAndSignalsWriteToTheSameObject) {
  ev::SpecEvent<Attack> signal;
  for (int each = 0; each < 40; ++each) signal.Bind([](Attack& attack) { ++attack.amount; });
  Attack attack{0};
  signal.Call(attack);
  signal.Call(static_cast<const Attack&>(attack));
  EXPECT_EQ(attack.amount, 40);
}

TEST_F(Writable, PayloadCanBeTakenOutOfAQueuedEvent) {
  std::unique_ptr<int> taken;
  bus.subscribe<Loot>([&](Loot& loot) { taken = std::move(loot.item); });
  bus.post(Loot{std::unique_ptr<int>(new int(7))});
  bus.drain();
  EXPECT_EQ(*taken, 7);
}

TEST_F(Writable, EachLatecomerGetsItsOwnCopyOfTheValueAsItWasRaised) {
  bus.retain<Attack>();
  bus.raise(Attack{1});
  for (int latecomer = 0; latecomer < 2; ++latecomer) {
    bus.subscribe<Attack>([this](Attack& attack) { log += std::to_string(attack.amount++); },
                          ev::catch_up);
  }
  EXPECT_EQ(log, "11");
}

#if EVENTSYS_HAS_RTTI
TEST_F(Writable, ConstEventThatACopyWouldSliceIsAnError) {
  struct Spell {
    virtual ~Spell() = default;
    Spell() = default;
    Spell(const Spell&) = default;
    Spell& operator=(const Spell&) = delete;
    EVENTSYS_WRITABLE;
  };
  struct Curse : Spell {
  } curse;
  Errors errors(bus);
  bus.subscribe<Spell>(note('s'));
  bus.raise(static_cast<Spell&>(curse));
  bus.raise<Spell>(static_cast<const Curse&>(curse));
  bus.raise(static_cast<const Spell&>(curse));
  EXPECT_EQ(log, "ss");
  EXPECT_TRUE(errors.one_with("would slice"));
}
#endif

}  // namespace
