// The headers that need msgpack-cxx and nats.c, compiled as C++11 after the macros of Windows and
// Qt.

// Standard headers come first, as they do in windows.h and Qt.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <vector>

#define near
#define far
#define interface struct
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
#define emit
#define signals public
#define slots

#include <eventsys/record.hpp>
#if __has_include(<nats/nats.h>)
#include <eventsys/nats.hpp>
#else
#include <eventsys/link.hpp>
#endif

static_assert(min(1, 2) + max(3, 4) == 5, "the macros are still the user's");

struct Shot {
  float power;
  std::vector<short> targets;
  EVENTSYS_FIELDS(power, targets);
};
DECLARE_EVENT_TRAIT(Aimed, const Shot&, double&);
DECLARE_EVENT_TRAIT(Bare);

void use(ev::Link& link, ev::Recorder& recorder, ev::Replayer& replayer) {
  recorder.track<Bare>();
  replayer.track<Bare>();
  link.share<Shot>();
  link.serve<Aimed>();
  link.forward<Aimed>();
  link.forward<Bare>();
  link.call<Shot>(1, std::vector<short>()).then([](const ev::Reply<Shot>&) {});
  link.call<Aimed>(Shot(), 0).at(1).then([](const ev::Reply<Aimed>&) {});
}
