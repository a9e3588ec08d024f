// What the links of one bus share with each other, and with its recorders and replayers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../peer.hpp"
#include "../extension.hpp"

namespace ev {
namespace detail {

/// The message that a link is handling.
struct Handling {
  /// In a replay, every link takes the message for its own.
  enum : std::uint64_t { no_link = 0, any_link = 1 };

  std::uint64_t link;
  PeerId peer;
  std::uint64_t depth;  // Of the raise that is the message itself, or 0.

  bool is_by(std::uint64_t other) const noexcept { return link == other || link == any_link; }

  /// Whether the innermost raise is the message itself.
  bool is_imported_raise(const Core& core) const noexcept { return depth == depth_of(core); }

  static Handling of(Core& core) noexcept {
    const SharedState& shared = shared_state_of(core);
    return Handling{shared.handling_link, static_cast<PeerId>(shared.handling_peer),
                    shared.handling_depth};
  }
};

/// Sets what is being handled, for as long as it lives.
class HandlingScope : NonCopyable {
 public:
  HandlingScope(Core& core, std::uint64_t link, PeerId peer) noexcept
      : hold_(core), core_(core), outer_(Handling::of(core)) {
    set(Handling{link, peer, 0});
  }
  ~HandlingScope() { set(outer_); }

  /// The next raise is the message itself.
  void import_next_raise() const noexcept {
    shared_state_of(core_).handling_depth = depth_of(core_) + 1;
  }

 private:
  void set(const Handling& handling) const noexcept {
    SharedState& shared = shared_state_of(core_);
    shared.handling_link = handling.link;
    shared.handling_peer = static_cast<std::uint64_t>(handling.peer);
    shared.handling_depth = handling.depth;
  }

  const Hold hold_;
  Core& core_;
  const Handling outer_;
};

}  // namespace detail
}  // namespace ev
