// Subscribes a method of each kind of class. Under MSVC's ABI their pointers have four sizes. This
// needs no test library, so that it also compiles where there is none.
#include <eventsys.h>

struct Tick {
  int amount;
};

// A pointer to a member of an incomplete class has the largest form.
struct Unknown;
using UnknownMethod = void (Unknown::*)(const Tick&);
static_assert(sizeof(UnknownMethod) != 0, "this fixes its form");

struct Single {
  void hear(const Tick& tick) { heard += tick.amount; }
  int heard = 0;
};
struct Padding {
  double unused = 0;
};
struct Multiple : Padding, Single {
  void add(const Tick& tick) { hear(tick); }
};
struct Virtual : Padding, virtual Single {
  virtual ~Virtual() = default;
  virtual void add(const Tick& tick) { hear(tick); }
};
struct Unknown : Padding, virtual Single, ev::Listener {
  void add(const Tick& tick) { hear(tick); }
};

#if defined(__clang__) && EVENTSYS_HAS_RTTI
static_assert(!std::is_same<decltype(EVENTSYS_FUNCTION_LOCAL_TEST(Tick)), std::nullptr_t>::value,
              "clang needs RTTI to tell a function's local event from a global one");
#endif

template <class T>
bool hears(void (T::*method)(const Tick&)) {
  T object;
  ev::Bus bus;
  ev::SpecEvent<Tick> signal;
  bus.subscribe<Tick>(&object, method);
  bus.at(1).subscribe<Tick>(&object, method);
  bus.subscribe<Tick>([&object, method](const Tick& tick) { (object.*method)(tick); });
  signal.Bind(&object, method);
  bus.at(1).raise(Tick{1});
  signal.Call(Tick{10});
  return object.heard == 13;
}

int main() {
  return hears(&Single::hear) && hears(&Multiple::add) && hears(&Virtual::add) &&
                 hears(&Unknown::add)
             ? 0
             : 1;
}
