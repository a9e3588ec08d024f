// The program that checks.py debugs. That finds a line by the name in its trailing comment.
#include <eventsys.h>

#include <eventsys/routing.hpp>
#include <functional>
#include <memory>
#include <string>
#include <utility>

struct Damage {
  int amount;
};
struct Score {
  int points;
};
struct Chat {
  std::string text;
};
DECLARE_EVENT_TRAIT(DoorUsed, int, float);

int total = 0;

void on_damage(const Damage& damage) {
  total += damage.amount;  // function
}

void on_damage_too(const Damage& damage) {
  total += damage.amount;  // second_function
}

struct Player {
  void hit(const Damage& damage) {
    health -= damage.amount;  // method
  }
  int health = 100;
};

struct Counter : ev::Observer {
  void on_handler_begin(const ev::SubscriptionInfo&) noexcept override {
    ++total;  // observer
  }
};

int five() {
  return 5;  // five
}

void step_to_lambda() {
  ev::Bus bus;
  bus.subscribe<Damage>([](const Damage& damage) {
    total += damage.amount;  // lambda
  });
  bus.raise(Damage{1});  // raise_lambda
  ++total;               // after_lambda
}

void step_to_boxed() {
  ev::Bus bus;
  const int weights[16] = {1, 2};
  bus.subscribe<Damage>([weights](const Damage& damage) {
    total += weights[damage.amount];  // boxed
  });
  bus.raise(Damage{1});  // raise_boxed
  ++total;               // after_boxed
}

void step_to_method() {
  ev::Bus bus;
  Player player;
  bus.subscribe<Damage>(&player, &Player::hit);
  bus.raise(Damage{1});  // raise_method
  ++total;               // after_method
}

void step_to_weak() {
  ev::Bus bus;
  const auto player = std::make_shared<Player>();
  bus.subscribe<Damage>(player, &Player::hit);
  bus.raise(Damage{1});  // raise_weak
  ++total;               // after_weak
}

void step_to_std_function() {
  ev::Bus bus;
  bus.subscribe<Damage>(std::function<void(const Damage&)>(on_damage));
  bus.raise(Damage{1});  // raise_std_function
  ++total;               // after_std_function
}

void step_to_copy() {
  ev::Bus bus;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy is what steps must pass.
  bus.subscribe<Chat>([](Chat chat) {
    total += static_cast<int>(sizeof chat);  // copy
  });
  const Chat chat = {"hello"};
  bus.at(1).raise(chat);  // raise_copy
  ++total;                // after_copy
}

void step_to_functions() {
  ev::Bus bus;
  bus.raise(Damage{1});                    // raise_unheard
  bus.at(7).subscribe<Damage>(on_damage);  // after_unheard
  bus.at(7).raise(Damage{1});              // raise_keyed
  bus.at(7).raise(Damage{five()});         // after_keyed
  bus.subscribe<Damage>(on_damage);
  bus.raise(Damage{1});                  // raise_function
  bus.subscribe<Damage>(on_damage_too);  // after_function
  bus.raise(Damage{1});                  // raise_several
  bus.post(Damage{1});                   // after_several
  bus.drain();                           // raise_drain
  ++total;                               // after_drain
  Counter counter;
  const ev::ScopedConnection observing = bus.observe(counter);
  bus.raise(Damage{1});  // raise_observed
  ++total;               // after_observed
}

void step_to_classic() {
  const auto on_door = [](int door, float) {
    total += door;  // trait
  };
  ev::Bus bus;
  bus.subscribe<DoorUsed>(on_door);
  bus.raise<DoorUsed>(1, 2.0F);  // raise_trait
  ++total;                       // after_trait
  const ev::ScopedConnection held = ev::subscribe_event<DoorUsed>(on_door);
  ev::raise_event<DoorUsed>(1, 2.0F);  // raise_classic
  ev::SpecEvent<DoorUsed> signal;      // after_classic
  signal.Bind(on_door);
  signal.Call(1, 2.0F);  // raise_signal
  ++total;               // after_signal
}

// A line that raises a variable has no code of its own but the call.
void step_from_bare_lines() {
  const Damage damage = {1};
  ev::Bus bus;
  bus.subscribe<Damage>(on_damage);
  const ev::ScopedConnection held = ev::subscribe_event<Damage>(on_damage);
  bus.raise(damage);        // raise_variable
  ++total;                  // after_variable
  ev::raise_event(damage);  // raise_classic_variable
  ++total;                  // after_classic_variable
}

void step_through_routing() {
  const auto on_either = [] {
    ++total;  // either
  };
  ev::Bus bus;
  bus.at(1).subscribe<ev::AnyOf<Damage, Score>>(on_either);
  ev::bubble<Damage>(bus, [](ev::EventKey key) { return key == 2 ? 1 : ev::EventKey(); });
  bus.at(2).raise(Damage{1});  // raise_routed
  ++total;                     // after_routed
}

// The locals of its caller are there to be printed.
__attribute__((noinline)) void look(const void* first, ...) {
  asm volatile("" : : "r"(first) : "memory");
}

void print_everyday() {
  ev::Bus bus;
  const ev::Connection plain = bus.subscribe<Damage>(on_damage);  // plain
  const ev::Connection ended = bus.subscribe<Damage>(on_damage);
  const ev::ScopedConnection urgent = bus.subscribe<Damage>(on_damage, ev::priority(9));  // urgent
  const ev::Connection keyed = bus.at(-7).subscribe<Damage>(on_damage, ev::once);         // keyed
  bus.subscribe<Damage>(on_damage, ev::before_keys);                                      // guard
  const auto alive = std::make_shared<Player>();
  auto dead = std::make_shared<Player>();
  const ev::Connection weak = bus.subscribe<Damage>(alive, &Player::hit);    // weak
  const ev::Connection expired = bus.subscribe<Damage>(dead, &Player::hit);  // expired
  dead.reset();
  ended.disconnect();
  keyed.pause();
  const ev::Connection retaining = bus.retain<Score>();
  bus.post(Damage{1});
  bus.post_latest(Score{10});
  bus.at(3).post(Damage{2});
  bus.at(4).post(Damage{3});
  bus.post_latest(Score{20});
  bus.post<DoorUsed>(1, 2.0F);
  bus.at(5).post_latest(Score{30});
  bus.at(3).discard<Damage>();
  Counter counter;
  const ev::ScopedConnection observing = bus.observe(counter);
  const ev::KeyedBus orc = bus.at(7);
  const ev::EventKey key = 42;
  const ev::EventKey no_key;
  ev::SpecEvent<Damage> signal;
  const ev::Connection bound = signal.Bind(on_damage);  // bound
  look(&bus, &plain, &ended, &urgent, &keyed, &weak, &expired, &retaining, &observing, &orc, &key,
       &no_key, &signal, &bound);
}

void print_remains() {
  const ev::Connection empty;
  ev::Bus moved;
  const ev::Bus fresh(std::move(moved));
  ev::Connection orphan;
  alignas(ev::Bus) char memory[sizeof(ev::Bus)];
  ev::Bus* const destroyed = new (memory) ev::Bus;
  orphan = destroyed->subscribe<Damage>(on_damage);
  destroyed->~Bus();
  // NOLINTNEXTLINE(bugprone-use-after-move): it is only printed.
  look(&empty, &moved, &fresh, &orphan, &destroyed);
}

void print_routing() {
  ev::Bus bus;
  const ev::Connection any = bus.subscribe<ev::AnyOf<DoorUsed, Damage, Score>>([] {});  // any
  bus.clear_listeners<DoorUsed>();
  ev::bubble<Damage>(bus, [](ev::EventKey) { return ev::EventKey(); });
  look(&bus, &any);
}

void print_crowd() {
  ev::Bus bus;
  for (int key = 0; key < 10000; ++key) bus.at(key).subscribe<Damage>(on_damage);  // crowd
  for (int amount = 0; amount < 100000; ++amount) bus.post(Damage{amount});
  bus.drain_up_to(1000);
  look(&bus);
  bus.drain();  // raise_crowd
  ++total;      // after_crowd
}

int main() {
  step_to_lambda();
  step_to_boxed();
  step_to_method();
  step_to_weak();
  step_to_std_function();
  step_to_copy();
  step_to_functions();
  step_to_classic();
  step_from_bare_lines();
  step_through_routing();
  print_everyday();
  print_remains();
  print_routing();
  print_crowd();
}
