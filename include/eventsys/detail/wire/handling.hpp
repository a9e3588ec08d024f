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

/// The message that a link is handling. Unlike its Cause, this does not follow posts and timers.
struct Handling {
  LinkId link;
  std::size_t depth;  // The raises that were under way when it began.
  bool imports;       // What is raised at that depth is the message itself.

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

/// Sets what is being handled, and makes its peer the cause, for as long as it lives.
class HandlingScope : NonCopyable {
 public:
  /// A peer's coming or going `is_indirect`, since that is no message of its own.
  HandlingScope(Core& core, LinkId link, PeerId peer, bool is_indirect = false)
      : cause_(core, Cause{static_cast<std::uint64_t>(peer), link, is_indirect}),
        current_(open_state<Handling>(core)),
        outer_(current_) {
    current_ = Handling{link, depth_of(core), false};
    take_failed_task(core);  // An earlier one has no bearing on this message.
  }
  ~HandlingScope() { current_ = outer_; }

  /// The next raise is the message itself.
  void import_next_raise() const noexcept { current_.imports = true; }

 private:
  const CauseScope cause_;
  Handling& current_;
  const Handling outer_;
};

}  // namespace detail
}  // namespace ev
