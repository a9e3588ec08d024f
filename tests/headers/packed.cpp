// Our headers under a `#pragma pack` that some other header has left on, beside a library that was
// compiled without it.
#pragma pack(1)
#include "every_header.hpp"

struct Hit {
  char kind;
  double amount;
  EVENTSYS_FIELDS(kind);
};
static_assert(sizeof(Hit) == 9, "the packing is still the user's");
static_assert(alignof(ev::Listener) == alignof(void*) && alignof(ev::Value) == alignof(double) &&
                  alignof(ev::EventKey) == alignof(std::uint64_t) && alignof(ev::Tracer) > 1,
              "ours is not packed");

int main() {
  ev::Bus bus;
  ev::Mailbox mailbox(bus);
  ev::Timers timers(bus);
  const ev::Tracer tracer(bus);
  const ev::Spy<Hit> spy(bus);
  double sum = 0;
  const std::string boxed = "a capture that needs a box";
  bus.at(1).subscribe<Hit>([&sum, boxed](const Hit& hit) { sum += hit.amount; });
  bus.at(1).post(Hit{0, 1});
  bus.at(1).post_latest(Hit{0, 2});
  mailbox.at(1).post(Hit{0, 4});
  timers.at(1).after(std::chrono::seconds(0), Hit{0, 8});
  bus.drain();
  mailbox.drain();
  timers.advance(std::chrono::seconds(1));
  return sum == 15 && spy.count() == 4 ? 0 : 1;
}
