// Each case must fail to compile, with the message given.
#include <eventsys/testing.hpp>
#include <memory>

struct Owned {
  std::unique_ptr<int> value;
};

void misuse(const ev::Spy<Owned>& spy) {
  static_cast<void>(spy.count());
#if defined(EVENTS_OF_A_COUNTING_SPY)  // error: this Spy does not copy its event
  spy.events();
#endif
}
