// Events that cannot travel. Each case must fail with one short error.
#include <eventsys/link.hpp>
#include <memory>

struct Base {
  int id;
  EVENTSYS_FIELDS(id);
};
struct Derived : Base {
  int more;
};
DECLARE_EVENT_TRAIT(Pointing, int, const char*);
DECLARE_EVENT_TRAIT(Owning, std::vector<std::unique_ptr<int>>);
DECLARE_EVENT_TRAIT(Asked, int&);

void misuse(ev::Link& link) {
  link.accept<Base>();
#if defined(POINTER)  // error: a pointer or view cannot leave the process
  link.accept<Pointing>();
#elif defined(NESTED_POINTER)    // error: a pointer or view cannot leave the process
  link.accept<Owning>();
#elif defined(INHERITED_FIELDS)  // error: list a struct's fields with EVENTSYS_FIELDS
  link.accept<Derived>();
#elif defined(POINTER_FIELD)     // error: a pointer or view cannot leave the process
  struct Target {
    Base* base;
    EVENTSYS_FIELDS(base);
  };
#elif defined(ARGUMENT_COUNT)    // error: Incorrect arguments number
  static_cast<void>(link.call<Asked>(1, 2));
#endif
}
