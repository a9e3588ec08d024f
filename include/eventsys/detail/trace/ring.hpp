// The timeline: the newest slices, in the order in which they ended. Each is whole, and ends before
// the slice around it does, so no wrap can leave a beginning without its end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "totals.hpp"

namespace ev {
namespace detail {
namespace trace {

constexpr std::size_t largest_ring = std::size_t{1} << 24;

enum class Kind : std::uint8_t { raise, handler, post, drain };
enum class Ending : std::uint8_t { passed, stopped, threw, unheard, unfinished };

struct Slice {
  Nanoseconds start;
  Nanoseconds end;
  union {
    const EventTotals* event;      // Of a raise or a post
    const HandlerTotals* handler;  // Of a handler call
  };
  std::uint64_t post;  // The post made or delivered, or 0.
  EventKey key;
  std::uint32_t depth;
  std::uint32_t sender;
  Route route;
  Kind kind;
  Ending ending;
};
static_assert(sizeof(Slice) <= 64, "Tracer documents this size");

class Ring {
 public:
  /// Takes all its memory at once, so that no page fault shows as a slow handler.
  void allocate(std::size_t capacity) {
    slices_.resize(capacity + 1);
    capacity_ = capacity;
  }

  /// The place for a new slice, which replaces the oldest.
  EVENTSYS_INLINE Slice& add() noexcept {
    Slice& slice = slices_[next_];
    if (++next_ >= capacity_) next_ = 0;
    ++added_;
    return slice;
  }

  std::size_t size() const noexcept {
    return added_ < capacity_ ? static_cast<std::size_t>(added_) : capacity_;
  }
  std::size_t capacity() const noexcept { return capacity_; }
  std::uint64_t dropped() const noexcept { return added_ - size(); }

  const Slice& newest() const noexcept { return slices_[(next_ != 0 ? next_ : capacity_) - 1]; }

  /// Age 0 is the newest.
  const Slice& at_age(std::size_t age) const noexcept {
    return slices_[(next_ + capacity_ - 1 - age) % capacity_];
  }

  /// For a slice that lies in the ring.
  std::size_t place_of(const Slice& slice) const noexcept {
    return static_cast<std::size_t>(&slice - slices_.data());
  }

 private:
  std::vector<Slice> slices_;  // With one to spare, for `add` at a capacity of 0.
  std::size_t capacity_ = 0;
  std::size_t next_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev
