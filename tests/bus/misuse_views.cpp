// Stored views of temporaries must not compile, each with one short error.
#include <array>
#include <eventsys/timers.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

DECLARE_EVENT_TRAIT(Said, int, std::string_view);
DECLARE_EVENT_TRAIT(Listed, const std::span<const int>&);
struct Labelled {
  int id;
  std::string_view text;
};

void misuse(ev::Bus& bus, ev::Timers& timers, const std::string& lasting) {
  bus.post<Said>(1, lasting);
  bus.raise<Listed>(std::vector<int>{1});
  timers.after<Labelled>(std::chrono::seconds(1), 1, lasting);
#if defined(STRING)  // error: a stored view would outlive
  bus.post<Said>(1, lasting + "!");
#elif defined(VECTOR)  // error: a stored view would outlive
  bus.at(1).post_latest<Listed>(std::vector<int>{1});
#elif defined(ARRAY)   // error: a stored view would outlive
  bus.post<Listed>(std::array<int, 1>{1});
#elif defined(FIELD)   // error: a stored view would outlive
  bus.post<Labelled>(1, lasting + "!");
#elif defined(TIMER)   // error: a stored view would outlive
  timers.after<Said>(std::chrono::seconds(1), 1, lasting + "!");
#endif
}
