// Where in its frame a program is, as far as its bus can tell. An exact recording notes this for
// each input, and its replay holds the input back until the program is there again.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// What brought an input. The numbers are those of the format.
enum class InputSource { program = 0, timer = 1, mailbox = 2, link = 3 };

/// How many of each call have begun in a frame.
struct LoopCounts {
  std::uint64_t drains;
  std::uint64_t advances;
  std::uint64_t mailbox_drains;
  std::uint64_t polls;

  /// What is left over for the next frame, after one that had `spent`.
  LoopCounts beyond(const LoopCounts& spent) const noexcept {
    return LoopCounts{excess(drains, spent.drains), excess(advances, spent.advances),
                      excess(mailbox_drains, spent.mailbox_drains), excess(polls, spent.polls)};
  }

 private:
  static std::uint64_t excess(std::uint64_t a, std::uint64_t b) noexcept {
    return a > b ? a - b : 0;
  }
};

/// When in its frame an input came.
struct Moment {
  std::uint64_t drains;
  std::uint64_t advances;
  InputSource source;
  std::uint64_t progress;  // See LoopPosition::progress_of.
  std::uint64_t depth;     // The raises that were under way.

  bool operator==(const Moment& other) const noexcept {
    return drains == other.drains && advances == other.advances && source == other.source &&
           progress == other.progress && depth == other.depth;
  }
};

/// Its owner is an observer, and passes on what that sees.
struct LoopPosition {
  LoopCounts counts = {};
  std::uint64_t firings = 0;  // In the latest advance, of timers that are not input.

  void on_drain(Route route) noexcept {
    if (route == Route::queue) ++counts.drains;
  }

  void on_point(LoopPoint point) noexcept;
  std::uint64_t progress_of(InputSource source) const noexcept;

  Moment moment(InputSource source, std::size_t depth) const noexcept {
    return Moment{counts.drains, counts.advances, source, progress_of(source), depth};
  }
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "loop.ipp"
#endif
