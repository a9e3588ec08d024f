// Tells the time of steady_clock for a fraction of its cost. For less than a millisecond after each
// reading of the real clock it counts processor ticks instead, so a counter that drifts, jumps or
// sleeps can only mislead it for that long.
#pragma once

#include <chrono>
#include <cstdint>

#include "text.hpp"

namespace ev {
namespace detail {
namespace trace {

struct Hardware {
  static Nanoseconds time() noexcept {
    const auto since_epoch = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::nanoseconds>(since_epoch).count();
  }

  /// Always 0 where there is no counter to read.
  EVENTSYS_INLINE static std::uint64_t ticks() noexcept {
#if (defined(__GNUC__) || defined(__clang__)) && (defined(__x86_64__) || defined(__i386__))
    return __builtin_ia32_rdtsc();
#elif defined(_MSC_VER) && (defined(_M_X64) || defined(_M_IX86)) && !defined(_M_ARM64EC)
    return __rdtsc();
#else
    return 0;
#endif
  }
};

template <class Source = Hardware>
class Clock {
 public:
  /// Never goes back.
  EVENTSYS_INLINE Nanoseconds now() noexcept {
    const std::uint64_t ticks = Source::ticks();
    const std::uint64_t since = ticks - anchor_ticks_;
    const Nanoseconds time = EVENTSYS_LIKELY(since < window && tick_length_ != 0)
                                 ? anchor_ + static_cast<Nanoseconds>(since * tick_length_ / one_ns)
                                 : read_real_clock(ticks);
    if (time > latest_) latest_ = time;
    return latest_;
  }

  /// What `now` last returned.
  Nanoseconds latest() const noexcept { return latest_; }

 private:
  enum : std::uint64_t { window = 1U << 19, one_ns = 1U << 24, longest_reading = 4096 };

  EVENTSYS_NOINLINE Nanoseconds read_real_clock(std::uint64_t ticks) noexcept {
    const Nanoseconds time = Source::time();
    const std::uint64_t since = ticks - anchor_ticks_;
    // If the thread was interrupted, `ticks` and `time` are not of one moment.
    if (since < window || Source::ticks() - ticks > longest_reading) return time;
    const double length = static_cast<double>(time - anchor_) / static_cast<double>(since);
    // Counters run at 0.5 to 10 GHz. Any other rate means that this one stood still or jumped.
    const bool is_credible = anchor_ticks_ != 0 && length >= 0.1 && length <= 2;
    tick_length_ =
        is_credible ? static_cast<std::uint64_t>(length * static_cast<double>(one_ns)) : 0;
    anchor_ticks_ = ticks;
    return anchor_ = time;
  }

  std::uint64_t anchor_ticks_ = 0;
  Nanoseconds anchor_ = 0;
  std::uint64_t tick_length_ = 0;  // In parts of `one_ns`; 0 while unknown.
  Nanoseconds latest_ = 0;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev
