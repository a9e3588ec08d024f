// Where in its frame a program is, as far as its bus can tell. A recording notes this for each
// input, and its replay holds the input back until the program is there again.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../wire/handling.hpp"

namespace ev {
namespace detail {

/// What brought an input. The numbers are those of the format.
enum class InputSource : unsigned char { program = 0, timer = 1, mailbox = 2, link = 3, queue = 4 };

inline InputSource source_of(Route route) noexcept {
  return route == Route::queue     ? InputSource::queue
         : route == Route::timer   ? InputSource::timer
         : route == Route::mailbox ? InputSource::mailbox
                                   : InputSource::program;
}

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

/// How many deliveries a drain or an advance has begun, apart from input.
struct Progress {
  enum : std::uint64_t { unknown = UINT64_MAX };

  std::uint64_t all;
  std::uint64_t repeated;  // A replay is sure to make these, and may lack the others.
};

/// When in its frame an input came.
struct Moment {
  LoopCounts counts;    // With `polls` only for a link's input.
  Progress progress;    // Of its source.
  std::uint64_t depth;  // The raises that were under way.
  InputSource source;
  Catcher catcher;

  bool operator==(const Moment& other) const noexcept {
    return counts.drains == other.counts.drains && counts.advances == other.counts.advances &&
           counts.mailbox_drains == other.counts.mailbox_drains &&
           counts.polls == other.counts.polls && progress.all == other.progress.all &&
           progress.repeated == other.progress.repeated && depth == other.depth &&
           source == other.source && catcher == other.catcher;
  }
};

/// Its owner is an observer, and passes on what that sees.
class LoopPosition {
 public:
  /// A source's latest drain or advance.
  struct Phase {
    Progress progress;
    std::size_t depth;
    bool is_under_way;
    std::ptrdiff_t surplus;  // What a replay has played in it, less what it has left out.
  };

  LoopCounts counts = {};

  Phase& phase(InputSource source) noexcept { return phases_[static_cast<int>(source)]; }
  const Phase& phase(InputSource source) const noexcept {
    return phases_[static_cast<int>(source)];
  }

  void on_drain(const Core& core, Route route) noexcept;
  void on_point(const Core& core, LoopPoint point) noexcept;

  /// The source whose deliveries a point ends. For most, that is `program`.
  static InputSource ended_by(LoopPoint point) noexcept;

  /// Whether the loop has made the calls that preceded `moment`. It is not expected to call timers,
  /// a mailbox or a link if the bus has none.
  bool has_come(const Core& core, const Moment& moment) const noexcept;

  /// Whether it has also made the deliveries, and is no further inside handlers.
  bool is_at(const Core& core, const Moment& moment, bool next_is_repeated = false) const noexcept;

 private:
  Phase phases_[5] = {};
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "loop.ipp"
#endif
