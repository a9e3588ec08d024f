// The time to compile a file in which each of many events is subscribed, raised and posted, and to
// compile the manual's sample of each opt-in part.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

#include "table.hpp"

namespace bench {
namespace {

/// A file is `head`, then `each` once per event with its number in place of `#`.
struct Source {
  const char* head;
  const char* each;
};

const char* const declarations = R"(
struct Event# { int a, b; };
struct Sum# { int total; void take(const Event#& event) { total += event.a + event.b; } };)";

const Source ours = {"#include <eventsys/bus.hpp>\n", R"(
void use#(ev::Bus& bus, Sum#& sum, int a, int b) {
  bus.subscribe<Event#, &Sum#::take>(&sum);
  bus.raise(Event#{a, b});
  bus.post(Event#{a, b});
})"};

#ifdef BENCH_ENTT
const Source entt = {"#include <entt/signal/dispatcher.hpp>\n", R"(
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

std::string text_of(const Source& source, int events) {
  std::string text = source.head;
  for (int event = 0; event < events; ++event) {
    for (const char c : std::string(declarations) + source.each) {
      text += c == '#' ? std::to_string(event) : std::string(1, c);
    }
  }
  return text;
}

/// A file, and the compiler's flags for it.
struct Job {
  std::string text;
  std::string flags;
};

Job header_only(const std::string& text) {
  const bool has_coroutines = text.find("<eventsys/coro.hpp>") != std::string::npos;
  return {text, std::string(has_coroutines ? "-std=c++20" : "-std=c++17") +
                    " -I'" BENCH_ROOT "/include' " BENCH_PART_FLAGS};
}

Job compiled(const std::string& text) {
  return {text, header_only(text).flags + " -DEVENTSYS_COMPILED"};
}

double seconds_to_compile(const Job& job, const std::string& object = "/dev/null") {
  const std::string command =
      "'" BENCH_COMPILER "' -O2 -DNDEBUG " + job.flags + " -c -x c++ - -o '" + object + "'";
  const double before = children_seconds();
  std::FILE* compiler = popen(command.c_str(), "w");
  if (compiler == nullptr || std::fputs(job.text.c_str(), compiler) < 0 || pclose(compiler) != 0) {
    throw std::runtime_error("failed: " + command);
  }
  return children_seconds() - before;
}

/// What `size` calls the object file's text: its code, constants and unwind tables.
double bytes_of_code(const Job& job) {
  const std::filesystem::path object = std::filesystem::temp_directory_path() /
                                       ("eventsys-bench-" + std::to_string(getpid()) + ".o");
  seconds_to_compile(job, object);
  double bytes = 0;
  std::FILE* size = popen(("size '" + object.string() + "'").c_str(), "r");
  const bool is_read = size != nullptr && std::fscanf(size, "%*[^\n] %lf", &bytes) == 1;
  if (size != nullptr) pclose(size);
  std::filesystem::remove(object);
  if (!is_read) throw std::runtime_error("size cannot read " + object.string());
  return bytes;
}

/// A peer that is not installed has no text.
Figure best_of(int rounds, const Job& job, const std::string& peer, const Job& peers,
               double at_most) {
  Figure best = {0, "s", at_most, peer, 0};
  const auto keep_least = [](double& least, double time) {
    least = least == 0 ? time : std::min(least, time);
  };
  for (int round = 0; round < rounds; ++round) {
    keep_least(best.ours, seconds_to_compile(job));
    if (!peers.text.empty()) keep_least(best.peers, seconds_to_compile(peers));
  }
  return best;
}

Figure beside_entt(int rounds, Job (*mode)(const std::string&), int events, double at_most) {
#ifdef BENCH_ENTT
  const Job peers = {text_of(entt, events), "-std=c++17 -I'" BENCH_ENTT "'"};
#else
  const Job peers;
#endif
  return best_of(rounds, mode(text_of(ours, events)), "EnTT", peers, at_most);
}

/// The first sample on a page of the manual that includes a part's header.
std::string sample_of(const std::string& part, const std::string& page) {
  std::ostringstream file;
  file << std::ifstream(BENCH_ROOT "/docs/" + page + ".md").rdbuf();
  const std::string text = file.str();
  const std::size_t include = text.find("#include <eventsys/" + part + ".hpp>");
  if (include == std::string::npos) throw std::runtime_error(page + " has no sample of " + part);
  const std::size_t start = text.find('\n', text.rfind("```cpp", include));
  return text.substr(start, text.find("```", include) - start);
}

void add_sample(const std::string& part, const std::string& page) {
  figure("Compile the manual's sample of " + part, [part, page] {
    const std::string sample = sample_of(part, page);
    return best_of(3, compiled(sample), "header-only", header_only(sample), 1.0 / 3);
  });
}

const Section rows(45, [] {
  figure("Compile 1 event", [] { return beside_entt(9, compiled, 1, 0.7); });
  figure("Compile 1 event, header-only", [] { return beside_entt(3, header_only, 1, 0); });
  figure("Compile 50 events", [] { return beside_entt(3, compiled, 50, 0.25); });
  figure("Compile 500 events",
         [] { return Figure{seconds_to_compile(compiled(text_of(ours, 500))), "s", 0, "", 0}; });
  figure("Compile 1 event: its object file's code",
         [] { return Figure{bytes_of_code(compiled(text_of(ours, 1))), "B", 3000, "", 0}; });
  add_sample("timers", "frame-loop");
  add_sample("mailbox", "threads");
  add_sample("routing", "routing");
  add_sample("coro", "frame-loop");
  add_sample("trace", "debugging");
  add_sample("testing", "testing");
  add_sample("plugin", "plugins");
  add_sample("fields", "recording");
  add_sample("catalog", "catalog");
#ifdef BENCH_LUA
  add_sample("lua", "lua");
#endif
#ifdef BENCH_INSPECTOR
  add_sample("inspector", "inspector");
#endif
#ifdef BENCH_WIRE
  add_sample("record", "recording");
  add_sample("link", "networking");
#endif
#ifdef NATS_SERVER
  add_sample("nats", "networking");
#endif
#ifdef BENCH_ENET
  add_sample("enet", "multiplayer");
#endif
});

}  // namespace
}  // namespace bench
