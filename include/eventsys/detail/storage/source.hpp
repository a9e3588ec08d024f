// What a bus and a SpecEvent have in common: subscriptions, raises under way, and a life that may
// have to outlast their owner's.
#pragma once

#include <atomic>
#include <cstdint>

#include "object_index.hpp"

namespace ev {
namespace detail {

/// Counts the raises under way.
class Depth {
 public:
  explicit Depth(std::uint32_t raises = 0) noexcept : word_(raises * step) {}

  EVENTSYS_INLINE bool reaches(Depth other) const noexcept { return word_ >= other.word_; }
  EVENTSYS_INLINE std::uint32_t count() const noexcept { return word_ / step; }
  /// Returns the depth before.
  EVENTSYS_INLINE Depth enter() noexcept {
    const Depth before = *this;
    word_ += step;
    return before;
  }

  /// Undoes `enter`, unless tidying was requested since or fibers have ended raises out of order.
  /// Putting the old value back, unlike subtracting, does not make the next raise wait for this.
  EVENTSYS_INLINE bool try_leave(Depth before) noexcept {
    if (EVENTSYS_UNLIKELY(word_ != before.word_ + step)) return false;
    *this = before;
    return true;
  }
  void leave() noexcept { word_ -= step; }

  /// Whether the count is as in `earlier`, and no tidying waits.
  EVENTSYS_INLINE bool is_tidy_at(Depth earlier) const noexcept {
    return word_ == (earlier.word_ & ~std::uint32_t{untidy});
  }
  /// Outside a raise nothing waits, so this does nothing there.
  void request_tidy() noexcept { word_ |= word_ != 0 ? std::uint32_t{untidy} : 0; }
  void note_tidied() noexcept { word_ = 0; }

 private:
  enum : std::uint32_t { untidy = 1, step = 2 };  // One word, so that leaving is one comparison.
  std::uint32_t word_;
};

/// Counts the handles that point at a source, and the source's own contents as one more.
///
/// Handles may be copied and destroyed on any thread. Atomic operations are dear, so those that the
/// bus's thread makes or ends are counted apart, and the two counts are added at the end. Each
/// handle counts 2 and the contents 1, so neither count is zero before that, even if it wraps.
class HandleCount {
 public:
  void add_on_own_thread() noexcept { own_ += 2; }
  void drop_on_own_thread() noexcept { own_ -= 2; }
  void add() noexcept { shared_.fetch_add(2, std::memory_order_relaxed); }

  /// Uncounts a handle, on any thread. True if nothing is left.
  bool drop() noexcept { return shared_.fetch_sub(2, std::memory_order_acq_rel) == 2; }
  /// Uncounts the source's contents. True if no handle is left either.
  bool drop_contents() noexcept {
    const std::uint32_t rest = own_ - 1;
    return !has_handles() || shared_.fetch_add(rest, std::memory_order_acq_rel) + rest == 0;
  }

  /// Only until `drop_contents`.
  bool has_handles() const noexcept { return shared_.load(std::memory_order_acquire) + own_ != 1; }

 private:
  std::atomic<std::uint32_t> shared_{1};
  std::uint32_t own_ = 0;
};

enum class Stage : std::uint8_t {
  open,
  closing,  // Its owner's destructor is running. Whatever is raised, posted or added is ignored.
  closed    // Its owner is gone.
};

/// Lives on the heap, so that a handler can destroy the Bus or SpecEvent that is calling it.
struct EventSource : NonCopyable {
  explicit EventSource(Memory* memory) noexcept : pool(memory) {}

  /// Tells a Core from a Signal. A virtual function would point into the module that made it.
  bool is_bus() const noexcept { return pool.memory() != nullptr; }
  bool is_open() const noexcept { return stage == Stage::open; }

  Depth depth;
  std::uint32_t holds = 1;  // Its owner, and each Hold.
  HandleCount handles;
  ObjectIndex* indexes = nullptr;
  std::atomic<std::uint32_t> thread_inside{0};  // See engine/thread_check.hpp.
  Stage stage = Stage::open;
  bool is_static = false;   // The default bus's block is never freed, even if that bus is moved.
  bool is_in_ring = false;  // For a signal: its calls are refused. See signal_ring.hpp.
  bool has_ring = false;    // For a signal: it has RefusedSignals attached.
  SubscriptionPool pool;
};

}  // namespace detail
}  // namespace ev
