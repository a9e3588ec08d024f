// The constructors and destructors of captures, payloads and retained values may use the bus as a
// handler may, and a list may change in any way under a raise.
#include <eventsys.h>

#include <climits>
#include <functional>
#include <map>
#include <random>
#include <stdexcept>

#include "support/fixtures.hpp"

namespace {

/// Calls a test's hooks. It serves as an event, and as a handler of any.
struct Meddler {
  struct Hooks {
    std::function<void()> on_copy;
    std::function<void()> on_end;
    int alive = 0;
  };

  Meddler(Hooks& to_call, int number) : hooks(to_call), value(1, number) { ++hooks.alive; }
  Meddler(const Meddler& other) : hooks(other.hooks), value(other.value), is_copy(true) {
    ++hooks.alive;
    call_once(hooks.on_copy);
  }
  ~Meddler() {
    if (is_copy) call_once(hooks.on_end);
    --hooks.alive;
  }
  void operator()(const Ping&) const {}

  static void call_once(std::function<void()>& hook) {
    std::function<void()> own;
    own.swap(hook);
    if (own) own();
  }

  Hooks& hooks;
  std::vector<int> value;
  bool is_copy = false;
};

TEST(UsersCode, MayDestroyTheBusFromAnyConstructorOrDestructor) {
  using Use = std::function<void(ev::Bus&, const Meddler&)>;
  const Use uses[] = {[](ev::Bus& bus, const Meddler& it) { bus.subscribe<Ping>(it).disconnect(); },
                      [](ev::Bus& bus, const Meddler& it) {
                        bus.at(1).subscribe<Ping>(it, ev::once);
                        if (it.hooks.alive > 1) bus.at(1).raise(Ping{});
                      },
                      [](ev::Bus& bus, const Meddler& it) {
                        bus.post(Ping{});
                        bus.post(it);
                        if (it.hooks.alive > 1) bus.drain();
                      },
                      [](ev::Bus& bus, const Meddler& it) {
                        bus.post_latest(it);
                        if (it.hooks.alive > 1) bus.post_latest(it);
                      },
                      [](ev::Bus& bus, const Meddler& it) {
                        bus.retain<Meddler>();
                        bus.raise(it);
                        if (it.hooks.alive > 1) bus.raise(it);
                      }};
  for (const Use& use : uses) {
    for (const bool in_constructor : {true, false}) {
      Meddler::Hooks hooks;
      std::unique_ptr<ev::Bus> bus(new ev::Bus);
      (in_constructor ? hooks.on_copy : hooks.on_end) = [&bus] { bus.reset(); };
      use(*bus, Meddler(hooks, 1));
      EXPECT_EQ(bus, nullptr);
      EXPECT_EQ(hooks.alive, 0);
    }
  }
}

TEST(UsersCode, MayDestroyASignalFromACapture) {
  for (const bool in_constructor : {true, false}) {
    Meddler::Hooks hooks;
    std::unique_ptr<ev::SpecEvent<Ping>> signal(new ev::SpecEvent<Ping>);
    (in_constructor ? hooks.on_copy : hooks.on_end) = [&signal] { signal.reset(); };
    signal->Bind(Meddler(hooks, 1)).disconnect();
    EXPECT_EQ(signal, nullptr);
    EXPECT_EQ(hooks.alive, 0);
  }
}

TEST(UsersCode, MayDestroyTheBusWhileAnEventIsMadeFromItsArguments) {
  static std::unique_ptr<ev::Bus> bus;
  static std::unique_ptr<ev::SpecEvent<Ping>> signal;
  struct Fatal {
    operator int() const {
      bus.reset();
      signal.reset();
      return 0;
    }
  };
  DECLARE_EVENT_TRAIT(Numbered, int);
  std::string log;
  for (int way = 0; way < 4; ++way) {
    bus.reset(new ev::Bus);
    signal.reset(new ev::SpecEvent<Ping>);
    bus->subscribe<Ping>(Note{&log, 'x'});
    signal->Bind(Note{&log, 'x'});
    if (way == 0) bus->raise<Ping>(Fatal());
    if (way == 1) bus->at(1).post<Ping>(Fatal());
    if (way == 2) bus->raise<Numbered>(Fatal());
    if (way == 3) signal->Call(Fatal());
    EXPECT_EQ(bus, nullptr);
  }
  EXPECT_EQ(log, "");
}

TEST(UsersCode, MayShrinkADyingBus) {
  Meddler::Hooks hooks;
  auto* bus = new ev::Bus;
  bus->post(Meddler(hooks, 1));
  hooks.on_end = [bus] { bus->shrink_to_fit(); };
  delete bus;
  EXPECT_EQ(hooks.alive, 0);
}

TEST(UsersCode, MayDestroyTheListenerThatIsDisconnecting) {
  ev::Bus bus;
  auto owner = std::make_shared<ev::Listener>();
  ev::Listener* const listener = owner.get();
  listener->own(bus.subscribe<Ping>([owner](const Ping&) {}));
  listener->own(bus.subscribe<Ping>([](const Ping&) {}));
  owner.reset();
  listener->disconnect_all();
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
}

struct Meddling : BusTest {
  int caught_up() {
    int seen = 0;
    bus.subscribe<Meddler>([&](const Meddler& last) { seen = last.value.at(0); }, ev::catch_up)
        .disconnect();
    return seen;
  }
  void TearDown() override { retention.disconnect(); }

  Meddler::Hooks hooks;
  const ev::Connection retention = bus.retain<Meddler>();
};

TEST_F(Meddling, RetainedValuesDestructorMayRaiseItsEvent) {
  bus.raise(Meddler(hooks, 1));
  hooks.on_end = [&] { bus.raise(Meddler(hooks, 3)); };
  bus.raise(Meddler(hooks, 2));
  EXPECT_EQ(caught_up(), 3);
  EXPECT_EQ(hooks.alive, 1);
}

TEST_F(Meddling, RetainedValuesConstructorMayRaiseItsEventOrEndTheRetention) {
  hooks.on_copy = [&] { bus.raise(Meddler(hooks, 1)); };
  bus.raise(Meddler(hooks, 2));
  EXPECT_EQ(caught_up(), 2);
  hooks.on_copy = [&] { retention.disconnect(); };
  bus.raise(Meddler(hooks, 3));
  EXPECT_EQ(hooks.alive, 0);
}

TEST_F(Meddling, PayloadsConstructorMayPostAndShrink) {
  bus.subscribe<Meddler>(note('m'));
  bus.subscribe<Ping>(note('p'));
  hooks.on_copy = [&] {
    bus.shrink_to_fit();
    for (int count = 0; count < 3000; ++count) bus.post(Ping{});
    EXPECT_EQ(bus.drain(), 0U);
  };
  bus.post(Meddler(hooks, 1));
  EXPECT_EQ(bus.drain(), 3001U);
  EXPECT_EQ(log, "m" + std::string(3000, 'p'));
}

struct Tickets {
  mutable int taken;
  int next() const { return ++taken; }
};

struct SmallCaptures : BusTest {};

TEST_F(SmallCaptures, MutableMembersKeepTheirChangesInEveryList) {
  static int last = 0;
  const Tickets counter = {0};
  for (const ev::EventKey key : {ev::EventKey(), ev::EventKey(1)}) {
    for (int listeners = 1; listeners <= 20; ++listeners) {
      bus.at(key).subscribe<Ping>([counter](const Ping&) { last = counter.next(); },
                                  ev::priority(key.has_value() ? 0 : listeners / 10));
    }
    const ev::ScopedConnection own =
        bus.at(key).subscribe<Pong>([counter](const Pong&) { last = counter.next(); });
    for (int count = 0; count < 5; ++count) bus.at(key).raise(Pong{});
    EXPECT_EQ(last, 5);
  }
  for (int count = 0; count < 5; ++count) bus.raise(Ping{});
  EXPECT_EQ(last, 5);
}

TEST_F(SmallCaptures, OutliveTheirOwnRemovalThoughOthersSubscribe) {
  static ev::Connection self;
  const auto add = [this](char letter) {
    return bus.subscribe<Ping>([this, letter](const Ping&) {
      self.disconnect();
      const char other = static_cast<char>(letter + 1);
      bus.subscribe<Pong>([this, other](const Pong&) { log += other; });
      log += letter;
    });
  };
  self = add('a');
  bus.raise(Ping{});
  self = ev::Connection();
  EXPECT_EQ(log, "a");
}

TEST_F(SmallCaptures, MutableMembersKeepTheirChangesThoughTheListMoves) {
  const Tickets tickets = {0};
  const std::shared_ptr<int> owner(new int);
  const auto crowd_in = [this, tickets] {
    log += static_cast<char>('0' + tickets.next());
    for (int key = 0; key < 100; ++key) bus.at(key).subscribe<Ping>([] {}, ev::priority(1));
  };
  bus.at(1).subscribe<Ping>(crowd_in);
  bus.at(1).subscribe<Ping>(ev::while_alive(owner, ev::while_alive(owner, crowd_in)));
  for (int count = 0; count < 3; ++count) bus.at(1).raise(Ping{});
  EXPECT_EQ(log, "112233");
}

TEST_F(SmallCaptures, ChangesOfAnEndedListenerDoNotReachItsSuccessor) {
  const Tickets tickets = {0};
  bus.subscribe<Ping>([this, tickets] {
    tickets.next();
    bus.clear_listeners<Ping>();
    bus.subscribe<Ping>(note('b'));
  });
  bus.raise(Ping{});
  bus.raise(Ping{});
  EXPECT_EQ(log, "b");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(SmallCaptures, MutableMembersKeepTheirChangesWhenTheHandlerThrows) {
  const Tickets tickets = {0};
  bus.subscribe<Ping>([tickets] {
    if (tickets.next() == 1) throw std::runtime_error("first call");
  });
  EXPECT_THROW(bus.raise(Ping{}), std::runtime_error);
  EXPECT_NO_THROW(bus.raise(Ping{}));
}
#endif

TEST_F(SmallCaptures, NestedCallSeesWhatAMutableLambdaChanged) {
  int calls = 0;
  bus.subscribe<Ping>([this, calls]() mutable {
    if (++calls < 3) bus.raise(Ping{});
    log += static_cast<char>('0' + calls);
  });
  bus.raise(Ping{});
  EXPECT_EQ(log, "333");
}

struct ChangedList : BusTest {};

TEST_F(ChangedList, RaiseMissesNewcomersThatTookTheRecordsOfItsListeners) {
  std::vector<ev::Connection> later;
  bus.subscribe<Ping>(
      [&] {
        for (int count = 0; count < 100; ++count) bus.subscribe<Ping>([] {}, ev::priority(1));
        later[0].disconnect();
        bus.subscribe<Ping>(note('x'));
        later[1].pause();
        later[2].resume();
      },
      ev::once);
  for (const char letter : std::string("abcd")) later.push_back(bus.subscribe<Ping>(note(letter)));
  later[2].pause();
  bus.raise(Ping{});
  EXPECT_EQ(log, "cd");
  bus.raise(Ping{});
  EXPECT_EQ(log, "cdcdx");
}

TEST_F(ChangedList, AnyPrioritiesComeInOrderAfterAnyRemovals) {
  std::minstd_rand random(1);
  for (const unsigned spread : {3U, 1000U, 0xFFFFFFFFU}) {
    using Place = std::pair<std::int64_t, int>;  // Rises in calling order.
    std::map<Place, ev::ScopedConnection> live;
    std::vector<Place> called;
    for (int number = 0; number < 600; ++number) {
      const std::int64_t level =
          INT_MIN + static_cast<std::int64_t>(2 * std::uint64_t{random()} % spread);
      const Place place(-level, number);
      live[place] = bus.subscribe<Ping>([&called, place] { called.push_back(place); },
                                        ev::priority(static_cast<int>(level)));
      if (random() % 3 == 0) {
        live.erase(std::next(live.begin(), static_cast<std::ptrdiff_t>(random() % live.size())));
      }
      if (random() % 10 != 0) continue;
      std::vector<Place> expected;
      expected.reserve(live.size());
      for (const auto& each : live) expected.push_back(each.first);
      called.clear();
      bus.raise(Ping{});
      ASSERT_EQ(called, expected);
    }
  }
}

#if defined(__clang__)
#pragma clang diagnostic ignored "-Wmultiple-move-vbase"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wvirtual-move-assign"
#endif
struct Limb : virtual ev::Listener, Ear {};
struct Arm : Limb {};
struct Head : virtual ev::Listener {
  void think(const Ping&) { ++thoughts; }
  int thoughts = 0;
};
struct Creature : Arm, Head {};

TEST(Diamonds, ListenerThatIsAssignedTwiceKeepsWhatItTook) {
  ev::Bus bus;
  std::vector<Creature> all(5);
  for (Creature& each : all) {
    bus.subscribe<Ping>(static_cast<Limb*>(&each), &Limb::ping);
    bus.subscribe<Ping>(static_cast<Head*>(&each), &Head::think);
  }
  all.erase(all.begin());
  std::swap(all[0], all[3]);
  bus.raise(Ping{1});
  for (const Creature& each : all) EXPECT_EQ(each.sum + each.thoughts, 2);

  Creature empty;
  all[0] = std::move(empty);
  bus.subscribe<Ping>(static_cast<Head*>(all.data()), &Head::think);
  all[0] = std::move(empty);  // NOLINT(bugprone-use-after-move): that is what is tested.
  EXPECT_EQ(bus.listener_count<Ping>(), 6U);
}

}  // namespace
