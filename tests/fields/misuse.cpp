// As it is, this compiles. Each case is a mistake that must fail with one short error.
#include <eventsys/fields.hpp>

struct Target {
#if defined(POINTER_FIELD)  // error: a pointer or view cannot leave the process
  int* health;
#elif defined(CONST_FIELD)  // error: a field that is listed cannot be const
  const int health;
#else
  int health;
#endif
  EVENTSYS_FIELDS(health);
};
