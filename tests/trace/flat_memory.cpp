// Fails unless a Tracer's memory stays flat over 10,000,000 events, while subscriptions, keys,
// posts and timers come and go, and one event reposts itself for ever.
#include <chrono>
#include <cstdio>
#include <eventsys/mailbox.hpp>
#include <eventsys/timers.hpp>
#include <eventsys/trace.hpp>
#include <sstream>

#include "support/heap.hpp"

namespace {

struct Hit {};
struct Unheard {};
struct Again {};
struct Moved {};

}  // namespace

int main() {
  const std::chrono::seconds second(1);
  const long rounds = 2000000;  // Of five events each.
  ev::Bus bus;
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  ev::Sender sender = mailbox.sender();
  const ev::Tracer tracer(bus);
  bus.subscribe<Again>([&](const Again&) { bus.post(Again{}); });
  bus.post(Again{});

  std::ptrdiff_t warm = 0;
  std::ptrdiff_t peak = 0;
  for (long key = 0; key < rounds; ++key) {
    const ev::ScopedConnection mob = bus.at(key).subscribe<Hit>([&](const Hit&) {
      bus.at(key).post_latest(Moved{});
      bus.at(key).post_latest(Moved{});
      bus.at(key).raise(Unheard{});
    });
    bus.at(key).raise(Hit{});
    if (key % 2 == 0) {
      timers.after<Unheard>(second).cancel();
      timers.after<Unheard>(second);
      timers.advance(second);
    } else {
      sender.at(key).post(Unheard{});
      mailbox.drain();
    }
    bus.drain();
    if (heap::live_bytes() > peak) peak = heap::live_bytes();
    if (key == rounds / 100) warm = peak;
  }

  std::ostringstream report;
  tracer.write_report(report);
  std::printf("%s\nPeak: %ld bytes after 1%% of the run, %ld at its end.\n", report.str().c_str(),
              static_cast<long>(warm), static_cast<long>(peak));
  const bool saw_all = report.str().find("Unheard: 4000000 of 4000000") != std::string::npos;
  return saw_all && warm > 0 && peak - warm < 4096 ? 0 : 1;
}
