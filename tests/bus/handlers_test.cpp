// Handlers as people write them: with no parameters, and under an overloaded name.
#include <eventsys.h>

#include "support/fixtures.hpp"

namespace {

template <int>
struct Nth {};
DECLARE_EVENT_TRAIT(Spoken, int, std::string);

std::string overloads_called;

struct Overloads {
  void on(const Nth<0>&) { overloads_called += 'a'; }
  void on(const Nth<0>&) const { overloads_called += 'A'; }
  void on(const Nth<1>&) const { overloads_called += 'b'; }
  void on(Nth<2>) { overloads_called += 'c'; }
  static void on(const Nth<3>&) { overloads_called += 'd'; }
  ev::Flow on(const Nth<4>&) { return overloads_called += 'e', ev::Flow::stop; }
  int on(const Nth<5>&) noexcept { return overloads_called += 'f', 1; }
  void on(int, const std::string&) { overloads_called += 'g'; }

  void bare() { overloads_called += 'h'; }
  void bare(const Nth<0>&) { overloads_called += 'i'; }
};
struct MoreOverloads : Ear, Overloads {};

void overloaded(const Nth<0>&) { overloads_called += 'j'; }
void overloaded(Nth<1>) { overloads_called += 'k'; }

struct Handlers : BusTest {
  Handlers() { overloads_called.clear(); }

  template <class E, class Object>
  bool try_overload(const Object& object) {
    const ev::ScopedConnection held = bus.subscribe<E>(object, &Overloads::on);
    return bus.raise<E>();
  }
};

TEST_F(Handlers, MayTakeNoParameters) {
  struct Flag {
    void set() { is_set = true; }
    bool is_set = false;
  } flag;
  bus.subscribe<Spoken>([this] { log += 'l'; });
  bus.subscribe<Spoken>(&flag, &Flag::set);
  bus.subscribe<Spoken>([] { return ev::Flow::stop; });
  EXPECT_TRUE(bus.raise<Spoken>(1, "text"));
  EXPECT_TRUE(flag.is_set);
  EXPECT_EQ(log, "l");
}

TEST_F(Handlers, OverloadThatFitsIsChosen) {
  MoreOverloads object;
  try_overload<Nth<0>>(&object);
  try_overload<Nth<0>>(static_cast<const Overloads*>(&object));
  try_overload<Nth<1>>(&object);
  try_overload<Nth<2>>(&object);
  try_overload<Nth<3>>(&object);
  EXPECT_TRUE(try_overload<Nth<4>>(&object));
  EXPECT_FALSE(try_overload<Nth<5>>(&object));
  const std::shared_ptr<Overloads> shared(new Overloads);
  try_overload<Nth<0>>(shared);
  try_overload<Nth<1>>(shared);
  bus.at(1).subscribe<Spoken>(&object, &Overloads::on);
  bus.at(1).raise<Spoken>(1, "");
  EXPECT_EQ(overloads_called, "aAbcdefabg");
}

TEST_F(Handlers, OverloadWithNoParametersIsTheLastChoice) {
  Overloads object;
  bus.subscribe<Nth<0>>(&object, &Overloads::bare);
  bus.subscribe<Nth<1>>(&object, &Overloads::bare);
  bus.raise<Nth<0>>();
  bus.raise<Nth<1>>();
  EXPECT_EQ(overloads_called, "ih");
}

TEST_F(Handlers, OverloadedNameAlsoUnsubscribes) {
  Overloads object;
  ev::SpecEvent<Nth<1>> signal;
  bus.subscribe<Nth<0>>(&object, &Overloads::on);
  bus.subscribe<Nth<0>>(&overloaded);
  signal.Bind(&object, &Overloads::on);
  signal.Bind(&overloaded);
  ev::subscribe_event<Nth<3>>(&object, &Overloads::on);
  bus.raise<Nth<0>>();
  signal.Call();
  EXPECT_EQ(overloads_called, "ajbk");
  EXPECT_EQ(bus.unsubscribe<Nth<0>>(&object, &Overloads::on), 1U);
  EXPECT_EQ(bus.unsubscribe<Nth<0>>(&overloaded), 1U);
  EXPECT_EQ(signal.Unbind(&object, &Overloads::on) + signal.Unbind(&overloaded), 2U);
  EXPECT_EQ(ev::unsubscribe_event<Nth<3>>(&object, &Overloads::on), 1U);
}

TEST_F(Handlers, OptionsMayComeFromAConversion) {
  struct Layer {
    operator ev::Options() const { return ev::priority(1); }
  };
  bus.subscribe<Ping>(note('b'));
  bus.subscribe<Ping>(note('a'), Layer());
  bus.raise(Ping{});
  EXPECT_EQ(log, "ab");
}

}  // namespace
