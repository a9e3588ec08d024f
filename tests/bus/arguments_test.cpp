// What listeners see, and the classic API.
#include <eventsys.h>

#include <map>
#include <type_traits>

#include "support/fixtures.hpp"

namespace {

DECLARE_EVENT_TRAIT(DoorUsed, int, float, unsigned&);
DECLARE_EVENT_TRAIT(Said, std::string);
DECLARE_EVENT_TRAIT(Shown, Counted);
DECLARE_EVENT_TRAIT(Given, std::unique_ptr<int>);
DECLARE_EVENT_TRAIT(Mapped, const std::map<int, int>&);
DECLARE_EVENT_TRAIT(Ticked);

struct Room {
  DECLARE_EVENT_TRAIT(Entered, int);

  void on_door(int id, float angle, unsigned& count) {
    count += static_cast<unsigned>(id) + static_cast<unsigned>(angle);
  }
};

struct Arguments : BusTest {};

TEST_F(Arguments, NothingIsMovedFromAndByValueHandlersGetCopies) {
  for (int count = 0; count < 3; ++count) {
    bus.subscribe<Said>([&](std::string text) { log += std::string(std::move(text)); });
  }
  bus.raise<Said>(std::string(30, 'x'));
  EXPECT_EQ(log, std::string(90, 'x'));
}

TEST_F(Arguments, ConstReferenceHandlerCausesNoCopy) {
  Tally tally;
  bus.subscribe<Counted>([](const Counted&) {});
  bus.subscribe<Shown>([](const Counted&) {});
  const Counted event(tally);
  bus.raise(event);
  bus.raise(Counted(tally));
  bus.raise<Counted>(tally, 1);
  bus.raise<Shown>(event);
  bus.raise<Shown>(Counted(tally));
  EXPECT_EQ(tally.copies + tally.moves, 0);

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy is what is counted.
  bus.subscribe<Shown>([](Counted) {});
  bus.raise<Shown>(event);
  EXPECT_EQ(tally.copies, 1);
}

TEST_F(Arguments, ReferenceParametersAreSharedAndWritable) {
  bus.subscribe<DoorUsed>([](int id, float, unsigned& count) { count += unsigned(id); });
  bus.subscribe<DoorUsed>([](int, float, unsigned& count) { count *= 2; });
  unsigned count = 1;
  bus.raise<DoorUsed>(2, 0.5F, count);
  EXPECT_EQ(count, 6U);
}

TEST_F(Arguments, EveryListenerSeesTheSameNumberThoughItsSourceChanges) {
  int source = 1;
  std::vector<int> seen;
  for (int count = 0; count < 2; ++count) {
    bus.subscribe<Room::Entered>([&](const int& id) {
      seen.push_back(id);
      ++source;
    });
  }
  bus.raise<Room::Entered>(source);
  EXPECT_EQ(seen, (std::vector<int>{1, 1}));
}

TEST_F(Arguments, MoveOnlyPayloadsWork) {
  int sum = 0;
  for (int count = 0; count < 2; ++count) {
    bus.subscribe<Given>([&](const std::unique_ptr<int>& gift) { sum += *gift; });
  }
  bus.raise<Given>(std::unique_ptr<int>(new int(4)));
  EXPECT_EQ(sum, 8);
}

TEST_F(Arguments, ConvertAsInAFunctionCall) {
  struct Placed {
    float x;
    std::string name;
  };
  bus.subscribe<Said>([&](const std::string& text) { log += text; });
  bus.subscribe<DoorUsed>(
      [&](long id, double angle, unsigned&) { log += id == 1 && angle == 2 ? "b" : "?"; });
  bus.subscribe<Placed>([&](const Placed& placed) { log += placed.x == 3 ? placed.name : "?"; });
  bus.subscribe<Mapped>([&](const std::map<int, int>& map) { log += map.size() == 1 ? "d" : "?"; });
  unsigned count = 0;
  const int three = 3;
  bus.raise<Said>("a");
  bus.raise<DoorUsed>(1.5, 2, count);
  bus.raise<Placed>(three, "c");
  bus.raise<Mapped>(std::map<int, int>{{1, 2}});
  EXPECT_EQ(log, "abcd");
}

TEST_F(Arguments, EnumsAndEmptyEventsWork) {
  enum class Phase { day, night };
  struct Quit {};
  bus.subscribe<Phase>([&](Phase phase) { log += phase == Phase::night ? 'n' : 'd'; });
  bus.subscribe<Quit>(note('q'));
  bus.subscribe<Ticked>([&] { log += 't'; });
  bus.raise(Phase::night);
  bus.raise<Quit>();
  bus.raise<Ticked>();
  EXPECT_EQ(log, "nqt");
}

static_assert(std::is_same<DoorUsed::ParamsTuple, std::tuple<int, float, unsigned&>>::value, "");
static_assert(
    std::is_same<DoorUsed::DelegateType, std::function<void(int, float, unsigned&)>>::value, "");
static_assert(DoorUsed::numArgs == 3 && Ticked::numArgs == 0 && Mapped::numArgs == 1, "");

TEST(Classic, TraitKnowsItsName) {
  EXPECT_STREQ(ev::get_event_trait_name<DoorUsed>(), "DoorUsed");
  EXPECT_STREQ(ev::get_event_trait_name<Ticked>(), "Ticked");
  EXPECT_STREQ(ev::get_event_trait_name<Room::Entered>(), "Entered");
}

TEST(Classic, FourCallsWorkOnTheDefaultBus) {
  Room room;
  unsigned count = 0;
  ev::register_event<DoorUsed>();
  ev::subscribe_event<DoorUsed>(&room, &Room::on_door);
  ev::register_event<DoorUsed>();
  ev::raise_event<DoorUsed>(1, 2.0F, count);
  ev::default_bus().raise<DoorUsed>(1, 2.0F, count);
  EXPECT_EQ(ev::unsubscribe_event<DoorUsed>(&room), 1U);
  ev::raise_event<DoorUsed>(1, 2.0F, count);
  EXPECT_EQ(count, 6U);
}

TEST(Classic, EventSystemIsTheSameBus) {
  ev::EventSystem& system = ev::EventSystem::Instance();
  Room room;
  unsigned count = 0;
  system.RegisterEvent<DoorUsed>();
  system.SubscribeToEvent<DoorUsed>(&room, &Room::on_door);
  system.SubscribeToEvent<DoorUsed>(
      DoorUsed::DelegateType([](int, float, unsigned& n) { n += 10; }), ev::once);
  ev::raise_event<DoorUsed>(1, 0.0F, count);
  system.RaiseEvent<DoorUsed>(1, 0.0F, count);
  EXPECT_EQ(system.UnsubscribeFromEvent<DoorUsed>(&room), 1U);
  EXPECT_EQ(count, 12U);
}

TEST(Classic, PostsReachTheDefaultQueue) {
  std::string heard;
  const ev::ScopedConnection held =
      ev::subscribe_event<Said>([&](const std::string& text) { heard += text; });
  ev::post_event<Said>("a");
  EXPECT_EQ(heard, "");
  EXPECT_EQ(ev::drain_events(), 1U);
  EXPECT_EQ(heard, "a");
}

TEST(Classic, DefaultBusCanBeReplacedAndRestored) {
  ev::Bus* const original = &ev::default_bus();
  ev::Bus host;
  ev::set_default_bus(&host);
  ev::subscribe_event<Ticked>([] {});
  ev::set_default_bus(nullptr);
  EXPECT_EQ(host.listener_count<Ticked>(), 1U);
  EXPECT_EQ(&ev::default_bus(), original);
  EXPECT_EQ(original->listener_count<Ticked>(), 0U);
}

TEST(Classic, SpecEventIsOneObjectsSignal) {
  ev::SpecEvent<DoorUsed> front;
  const ev::SpecEvent<DoorUsed> back{};
  Room room;
  unsigned count = 0;
  front.Bind(&room, &Room::on_door);
  back.Call(1, 0.0F, count);
  ev::raise_event<DoorUsed>(1, 0.0F, count);
  EXPECT_EQ(count, 0U);

  ev::SpecEvent<DoorUsed> moved = std::move(front);
  moved.Call(1, 0.0F, count);
  EXPECT_EQ(moved.Unbind(&room), 1U);
  moved.Call(1, 0.0F, count);
  EXPECT_EQ(count, 1U);
}

TEST(Classic, HandlerMayDestroyItsSpecEvent) {
  auto* signal = new ev::SpecEvent<Ticked>;
  std::unique_ptr<ev::BasicEvent> owner(signal);
  std::string log;
  signal->Bind([&] { owner.reset(); });
  const ev::Connection later = signal->Bind(Note{&log, 'x'});
  signal->Call();
  EXPECT_EQ(log, "");
  EXPECT_FALSE(later.connected());
}

}  // namespace
