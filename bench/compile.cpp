// The time to compile a file in which each of many events is subscribed, raised and posted.
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "table.hpp"

namespace bench {
namespace {

/// A file is `head`, then `each` once per event with its number in place of `#`.
struct Source {
  const char* include_directory;
  const char* head;
  const char* each;
};

const char* const declarations = R"(
struct Event# { int a, b; };
struct Sum# { int total; void take(const Event#& event) { total += event.a + event.b; } };)";

const Source ours = {BENCH_INCLUDE_DIR, "#include <eventsys/bus.hpp>\n", R"(
void use#(ev::Bus& bus, Sum#& sum, int a, int b) {
  bus.subscribe<Event#, &Sum#::take>(&sum);
  bus.raise(Event#{a, b});
  bus.post(Event#{a, b});
})"};

#ifdef BENCH_ENTT
const Source entt = {BENCH_ENTT, "#include <entt/signal/dispatcher.hpp>\n", R"(
void use#(entt::dispatcher& bus, Sum#& sum, int a, int b) {
  bus.sink<Event#>().connect<&Sum#::take>(sum);
  bus.trigger(Event#{a, b});
  bus.enqueue(Event#{a, b});
})"};
#endif

double children_seconds() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double seconds_to_compile(const Source& source, int events) {
  std::string text = source.head;
  for (int event = 0; event < events; ++event) {
    for (const char c : std::string(declarations) + source.each) {
      text += c == '#' ? std::to_string(event) : std::string(1, c);
    }
  }
  const std::string command = "'" BENCH_COMPILER "' -std=c++17 -O2 -DNDEBUG -I'" +
                              std::string(source.include_directory) + "' -c -x c++ - -o /dev/null";
  const double before = children_seconds();
  std::FILE* compiler = popen(command.c_str(), "w");
  if (compiler == nullptr || std::fputs(text.c_str(), compiler) < 0 || pclose(compiler) != 0) {
    throw std::runtime_error("failed: " + command);
  }
  return children_seconds() - before;
}

Figure best_of(int rounds, int events, double at_most) {
  Figure best = {0, "s", at_most, "EnTT", 0};
  const auto keep_least = [](double& least, double time) {
    least = least == 0 ? time : std::min(least, time);
  };
  for (int round = 0; round < rounds; ++round) {
    keep_least(best.ours, seconds_to_compile(ours, events));
#ifdef BENCH_ENTT
    keep_least(best.peers, seconds_to_compile(entt, events));
#endif
  }
  return best;
}

const Section rows(45, [] {
  figure("Compile 1 event", [] { return best_of(9, 1, 1.25); });
  figure("Compile 50 events", [] { return best_of(2, 50, 0.25); });
  figure("Compile 500 events", [] { return Figure{seconds_to_compile(ours, 500), "s", 0, "", 0}; });
});

}  // namespace
}  // namespace bench
