// Calls into each part of the core library, and loads the plugin that is named: parts PLUGIN
#include <dlfcn.h>

#include <cstdio>
#include <eventsys/catalog.hpp>
#include <eventsys/coro.hpp>
#include <eventsys/mailbox.hpp>
#include <eventsys/testing.hpp>
#include <eventsys/trace.hpp>
#include <sstream>

struct Hit {
  int amount;
  EVENTSYS_FIELDS(amount);
};

namespace {

ev::Task hit_later(ev::Timers& timers, ev::Mailbox& mailbox) {
  co_await ev::delay(timers, std::chrono::seconds(1));
  mailbox.post(Hit{1});
}

bool unloads(ev::Bus& bus, const char* path) {
  void* const plugin = dlopen(path, RTLD_NOW);
  if (plugin == nullptr) return false;
  const bool ran = reinterpret_cast<bool (*)(ev::Bus&)>(dlsym(plugin, "visit"))(bus);
  dlclose(plugin);
  return ran && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr;
}

}  // namespace

int main(int, char** arguments) {
  ev::Bus bus;
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  ev::Catalog catalog(bus);
  catalog.expose<Hit>();
  const ev::Tracer tracer(bus);
  const ev::Shuffle shuffle(bus, 1);
  const ev::Spy<Hit> spy(bus);

  const ev::Task task = hit_later(timers, mailbox);
  timers.advance(std::chrono::seconds(1));
  mailbox.drain();
  std::ostringstream report;
  tracer.write_report(report);
  std::printf("heard %zu, traced %d, unloaded %d\n", spy.count(),
              report.str().find("Hit") != std::string::npos, unloads(bus, arguments[1]));
}
