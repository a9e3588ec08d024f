// As it is, this compiles the catalog as C++11 after the macros of other libraries. Each case is a
// mistake that must fail with one short error.
#include "../support/foreign_macros.hpp"
// This must come second.
#include <eventsys/catalog.hpp>

#if defined(MSGPACK_VERSION_MAJOR)
#error "the catalog must not need msgpack-cxx"
#endif

struct Listed {
  std::vector<short> targets;
  EVENTSYS_FIELDS(targets);
};
struct Unlisted {
  int amount;
};
DECLARE_EVENT_TRAIT(Pointing, int, const char*);

void use(ev::Catalog& catalog) {
#if defined(NO_FIELDS)  // error: list a struct's fields with EVENTSYS_FIELDS
  catalog.expose<Unlisted>();
#elif defined(POINTER)        // error: a pointer or view cannot leave the process
  catalog.expose<Pointing>();
#elif defined(TYPED_HANDLER)  // error: the handler does not fit
  catalog.subscribe("Listed", [](const Listed&) {});
#else
  catalog.expose<Listed>();
  catalog.subscribe("Listed", [](const ev::Value&) {});
#endif
}
