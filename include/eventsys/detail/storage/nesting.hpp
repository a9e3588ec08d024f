// The nesting limit, and the cycle that ran into it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "registry.hpp"

namespace ev {
namespace detail {

constexpr std::uint32_t default_nesting_limit = 256;

/// Only raises that come near the limit note their event, so the others pay nothing for the names.
///
/// A cycle that branches would come back to the limit once for each of its 2^limit paths. So its
/// events are refused until the outermost raise ends. A cycle that is too long to show among the
/// noted raises is known by its effect: an event is refused once many of its raises have
/// overflowed.
class Nesting : NonCopyable {
 public:
  /// A stretch of the trail, counted outwards from the raise that was refused, which is 0.
  struct Stretch {
    std::uint32_t inner;
    std::uint32_t outer;
    bool is_cycle;
  };

  std::uint32_t limit() const noexcept { return limit_; }
  void set_limit(std::size_t raises) noexcept;

  /// A raise that finds this many under way must ask `refuses`, and call `note`.
  std::uint32_t watched_from() const noexcept {
    if (refusing_) return 0;
    return limit_ - limit_ / 4 > longest_trail ? limit_ - longest_trail : limit_ / 4;
  }

  /// Notes the event of a raise that finds `depth` under way, which is at most the limit. At the
  /// limit `channel` may be null, for a call that is no raise.
  void note(std::uint32_t depth, Channel* channel) noexcept;

  Channel* noted(std::uint32_t step) const noexcept { return trail_[step]; }

  /// The innermost cycle among the noted raises, or else the last few of them.
  Stretch find_cycle() const noexcept;

  /// Whether a raise is to do nothing. An error has told of its cycle already.
  bool refuses(Channel& channel) noexcept;

  /// Takes note of the call at the limit. Returns whether that is news, which needs an error.
  bool overflow(const Stretch& trail) noexcept;

  /// Refuses an event of a cycle that was found by other means. If the cycle may have events that
  /// are not known, each refusal counts against the raises that led to it.
  void refuse(Channel& channel, bool is_whole_cycle_known) noexcept {
    CycleMarks& marks = marks_of(channel);
    refusing_ = true;
    is_whole_cycle_known ? void(marks.is_in_cycle = true) : void(marks.overflows = most_overflows);
  }

  /// Spans a raise, and counts it against its event if it led to the limit.
  class Watch : NonCopyable {
   public:
    EVENTSYS_INLINE Watch(Nesting& nesting, Channel& channel) noexcept
        : nesting_(nesting), channel_(channel), before_(nesting.overflows_) {}
    EVENTSYS_INLINE ~Watch() {
      if (EVENTSYS_UNLIKELY(nesting_.overflows_ != before_))
        ++nesting_.marks_of(channel_).overflows;
    }

   private:
    Nesting& nesting_;
    Channel& channel_;
    const std::uint64_t before_;
  };

  void end_refusals() noexcept {
    ++round_;
    refusing_ = false;
  }

 private:
  enum : std::uint32_t { longest_trail = 128, most_overflows = 16, highest_limit = 1U << 30 };

  CycleMarks& marks_of(Channel& channel) const noexcept {
    if (channel.cycle_marks.round != round_) channel.cycle_marks = CycleMarks{round_, 0, 0, false};
    return channel.cycle_marks;
  }

  std::uint32_t limit_ = default_nesting_limit;
  bool refusing_ = false;
  std::uint64_t round_ = 1;
  std::uint64_t descent_ = 1;    // Rises with each raise that begins in the outer half.
  std::uint64_t overflows_ = 0;  // Refusals that no visible cycle explains.
  Channel* trail_[longest_trail + 1] = {};
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "nesting.ipp"
#endif
