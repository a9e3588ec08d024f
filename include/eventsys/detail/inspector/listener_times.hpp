// How long each listener takes. The tracer's totals cannot tell the listeners of one line apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../extension/core_access.hpp"
#include "../trace/ring.hpp"

namespace ev {
namespace detail {
namespace inspector {

class ListenerTimes {
 public:
  struct Times {
    void add(trace::Nanoseconds taken) noexcept;

    std::uint64_t calls;  // That have ended.
    trace::Nanoseconds total;
    trace::Nanoseconds worst;
  };

  /// `depth` counts the raises under way.
  void begin(const ListenerInfo& listener, std::size_t depth);
  void end(const trace::Slice& call, std::size_t depth);

  Times of_listener(std::uint64_t subscription, PoolId place) const noexcept {
    return holds(subscription, place) ? by_place_[place].times : Times();
  }

  /// Of all that one line has subscribed. A `once` or a coroutine's wait is gone after its call, so
  /// its time shows only here.
  Times of_line(const trace::HandlerTotals& handler) const noexcept {
    return by_line_.get(handler.id);
  }

  void reset() noexcept;

 private:
  struct Timed {
    std::uint64_t subscription;
    Times times;
  };
  struct Call {
    std::uint64_t subscription;
    PoolId place;
  };

  bool holds(std::uint64_t subscription, PoolId place) const noexcept {
    return place < by_place_.size() && by_place_[place].subscription == subscription;
  }

  std::vector<Timed> by_place_;  // A new subscription takes the place of one that has ended.
  Table<Times> by_line_;
  std::vector<Call> running_;  // By depth.
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "listener_times.ipp"
#endif
