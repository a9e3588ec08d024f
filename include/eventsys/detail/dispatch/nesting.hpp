// The nesting limit, and the cycle that ran into it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../listeners/registry.hpp"

namespace ev {
namespace detail {

constexpr std::uint32_t default_nesting_limit = 256;

/// Only raises that come near the limit note their event, so the others pay nothing for the names.
class Nesting : NonCopyable {
 public:
  /// A stretch of the trail, counted outwards from the raise that was refused, which is 0.
  struct Stretch {
    std::uint32_t inner;
    std::uint32_t outer;
    bool is_cycle;
  };

  std::uint32_t limit() const noexcept { return limit_; }
  void set_limit(std::size_t raises) noexcept {
    limit_ =
        raises < highest_limit ? static_cast<std::uint32_t>(raises) : std::uint32_t{highest_limit};
    std::memset(static_cast<void*>(trail_), 0, sizeof trail_);
  }

  /// A raise that finds this many under way must ask `is_refused`, and call `note`.
  std::uint32_t watched_from() const noexcept {
    if (refusing_) return 0;
    return limit_ - limit_ / 4 > longest_trail ? limit_ - longest_trail : limit_ / 4;
  }

  /// Notes the event of a raise that finds `depth` under way, which is at most the limit. At the
  /// limit `channel` may be null, for a call that is no raise.
  void note(std::uint32_t depth, Channel* channel) noexcept {
    EVENTSYS_ASSERT(depth <= limit_);
    if (depth >= limit_ / 4 && limit_ - depth <= longest_trail) trail_[limit_ - depth] = channel;
  }

  const Channel* noted(std::uint32_t step) const noexcept { return trail_[step]; }

  /// The innermost cycle among the noted raises, or else the last few of them.
  Stretch find_cycle() const noexcept {
    std::uint32_t last = 0;
    while (last < longest_trail && trail_[last + 1] != nullptr) ++last;
    for (std::uint32_t inner = 0; inner < last; ++inner) {
      for (std::uint32_t outer = inner + 1; outer <= last; ++outer) {
        if (trail_[outer] == trail_[inner]) return Stretch{inner, outer, true};
      }
    }
    return Stretch{0, last < 8 ? last : 8, false};
  }

  bool is_refused(const Channel& channel) const noexcept { return channel.refused_in == round_; }

  void refuse(const Stretch& cycle) noexcept {
    for (std::uint32_t step = cycle.inner; step < cycle.outer; ++step) {
      if (trail_[step + 1] != nullptr) trail_[step + 1]->refused_in = round_;
    }
    refusing_ = true;
  }

  void end_refusals() noexcept {
    ++round_;
    refusing_ = false;
  }

 private:
  enum : std::uint32_t { longest_trail = 128, highest_limit = 1U << 30 };

  std::uint32_t limit_ = default_nesting_limit;
  bool refusing_ = false;
  std::uint64_t round_ = 1;
  Channel* trail_[longest_trail + 1] = {};
};

}  // namespace detail
}  // namespace ev
