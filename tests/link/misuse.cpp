// As it is, this compiles the headers as C++11 after the macros of other libraries. Each case is
// a mistake that must fail with one short error.
#include "../support/foreign_macros.hpp"
// These must come second.
#include <eventsys/record.hpp>
#if defined(WITH_NATS)
#include <eventsys/nats.hpp>
#else
#include <eventsys/link.hpp>
#endif
#if defined(WITH_ENET)
#include <eventsys/enet.hpp>
#endif

static_assert(min(1, 2) + max(3, 4) == 5, "the macros are still the user's");
#if !defined(nil) || !defined(check)
#error "the macros are no longer the user's"
#endif

struct Shot {
  float power;
  std::vector<short> targets;
  EVENTSYS_FIELDS(power, targets);
};
DECLARE_EVENT_TRAIT(Aimed, const Shot&, double&);
DECLARE_EVENT_TRAIT(Bare);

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

void use(ev::Link& link, ev::Recorder& recorder, ev::Replayer& replayer) {
#if defined(POINTER)  // error: a pointer or view cannot leave the process
  link.accept<Pointing>();
#elif defined(NESTED_POINTER)    // error: a pointer or view cannot leave the process
  link.accept<Owning>();
#elif defined(INHERITED_FIELDS)  // error: list a struct's fields with EVENTSYS_FIELDS
  link.accept<Derived>();
#elif defined(ARGUMENT_COUNT)    // error: Incorrect arguments number
  static_cast<void>(link.call<Asked>(1, 2));
#elif defined(GUARD)             // error: a guard takes an ev::PeerId
  link.accept<Base>([](const Base&) { return true; });
#else
  (recorder.check)(1);
  (replayer.check)(1);
  replayer.track<Aimed>();
  replayer.track<Shot>();
  link.accept<Bare>([](ev::PeerId, ev::EventKey) { return true; });
  link.serve<Aimed>([](ev::PeerId, ev::EventKey, const Shot&, double) { return true; });
  link.share<Base>([](ev::PeerId, ev::EventKey) { return true; }, ev::Delivery::unreliable);
  link.to(ev::Audience::others()).at(1).send(Base());
  recorder.track<Base>();
  replayer.track<Bare>();
  link.share<Shot>({});
  const auto share = &ev::Link::share<Shot>;
  const auto accept = &ev::Link::accept<Shot>;
  (link.*share)(1);
  (link.*accept)();
  link.serve<Aimed>();
  link.forward<Aimed>();
  link.forward<Bare>();
  link.call<Shot>(1, std::vector<short>()).then([](const ev::Reply<Shot>&) {});
  link.call<Aimed>(Shot(), 0).at(1).then([](const ev::Reply<Aimed>&) {});
#endif
}
