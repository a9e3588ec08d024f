// What the links of one bus share with each other, and with its recorders and replayers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../peer.hpp"
#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// Tells a bus's links apart, also from those that are gone. It is the source of a Cause.
using LinkId = std::uint32_t;

/// In a replay, every link takes a message for its own.
enum : LinkId { no_link = 0, any_link = 1 };

inline bool is_same_link(LinkId noted, LinkId link) noexcept {
  return noted == link || noted == any_link;
}

inline PeerId peer_of(const Cause& cause) noexcept { return static_cast<PeerId>(cause.id); }

/// Who catches what a listener throws. The numbers are those of a recording.
enum class Catcher : unsigned char {
  program = 0,  // It leaves the link.
  caller = 1,   // The link answers the call with it.
  server = 2    // The link reports it.
};

/// The work that a link is doing. Unlike its Cause, this does not follow posts and timers.
struct Handling {
  LinkId link;
  std::size_t depth;  // The raises that were under way when it began.
  bool imports;       // What is raised at that depth is a message itself.
  bool has_peer;      // The work is for one.
  Catcher catcher;

  /// Whether the innermost raise is the message itself.
  bool is_imported_raise(const Core& core) const noexcept {
    return imports && depth + 1 == depth_of(core);
  }

  /// Whether the link itself is at work within so many raises, and not a handler that it called.
  bool is_at(std::size_t raises) const noexcept { return link != no_link && depth == raises; }

  /// All zeros unless a link or a replayer is at work.
  static Handling of(const Core& core) noexcept {
    const Handling* const handling = find_state<Handling>(core);
    return handling != nullptr ? *handling : Handling();
  }
};

/// How many links a bus has.
struct LinkCounts {
  std::size_t open;
  LinkId ever;
};

/// Marks what is done while it lives as a link's work, which no replay repeats. Its owner holds the
/// core.
class LinkAtWork : NonCopyable {
 public:
  LinkAtWork(Core& core, LinkId link, Catcher catcher, bool has_peer = false)
      : current_(open_state<Handling>(core)), outer_(current_) {
    current_ = Handling{link, depth_of(core), false, has_peer, catcher};
  }
  ~LinkAtWork() { current_ = outer_; }

  /// The next raise is a message itself.
  void import_next_raise() const noexcept { current_.imports = true; }

 private:
  Handling& current_;
  const Handling outer_;
};

/// A link's work for a peer, which is the cause meanwhile.
class HandlingScope : NonCopyable {
 public:
  /// A peer's coming or going `is_indirect`, since that is no message of its own.
  HandlingScope(Core& core, LinkId link, PeerId peer, Catcher catcher, bool is_indirect = false)
      : cause_(core, Cause{static_cast<std::uint64_t>(peer), link, is_indirect}),
        work_(core, link, catcher, true) {
    take_failed_task(core);  // An earlier one has no bearing on this message.
  }

  void import_next_raise() const noexcept { work_.import_next_raise(); }

 private:
  const CauseScope cause_;
  const LinkAtWork work_;
};

}  // namespace detail
}  // namespace ev
