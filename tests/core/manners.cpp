// Every dependency-free header, used after the macros of windows.h and Qt.
#if defined(_WIN32)
#include <windows.h>
#endif

// Standard headers come first, as they do in windows.h and Qt.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <functional>
#include <iomanip>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <unordered_map>
#if defined(__cpp_impl_coroutine)
#include <coroutine>
#include <optional>
#include <variant>
#endif

#if !defined(_WIN32)
#define near
#define far
#define interface struct
#define IN
#define OUT
#define ERROR 0
#define DELETE 0x10000L
#endif
#undef min
#undef max
#undef small
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
#define emit
#define signals public
#define slots
#define foreach Q_FOREACH
#define forever for (;;)

#include <eventsys.h>

#include <eventsys/mailbox.hpp>
#include <eventsys/testing.hpp>
#include <eventsys/timers.hpp>
#include <eventsys/trace.hpp>
#if defined(__cpp_impl_coroutine)
#include <eventsys/coro.hpp>
#endif

DECLARE_EVENT_TRAIT(Scaled, float, short);

int main() {
  float total = 0;
  ev::subscribe_event<Scaled>([&total](float factor, short) { total += factor; });
  ev::raise_event<Scaled>(1, 2);
  ev::post_event<Scaled>(2.0, 2);
  ev::drain_events();
  ev::Timers timers(ev::default_bus());
  timers.after<Scaled>(std::chrono::seconds(1), 4, 2);
  timers.advance(std::chrono::duration<float>(1));
  return total == 7 ? 0 : 1;
}
