// What the links of one bus share with each other, and with its recorders and replayers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../peer.hpp"
#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// The message that a link is handling.
struct Handling {
  /// In a replay, every link takes the message for its own.
  enum : std::uint64_t { no_link = 0, any_link = 1 };

  std::uint64_t link;
  PeerId peer;
  std::size_t depth;  // The raises that were under way when it began.
  bool imports;       // What is raised at that depth is the message itself.

  bool is_by(std::uint64_t other) const noexcept { return link == other || link == any_link; }

  /// Whether the innermost raise is the message itself.
  bool is_imported_raise(const Core& core) const noexcept {
    return imports && depth + 1 == depth_of(core);
  }

  /// Whether the link itself is at work within so many raises, and not a handler that it called.
  bool is_at(std::size_t raises) const noexcept { return link != no_link && depth == raises; }

  static Handling of(Core& core) noexcept {
    const SharedState& shared = shared_state_of(core);
    return Handling{shared.handling_link, static_cast<PeerId>(shared.handling_peer),
                    shared.handling_depth, shared.handling_imports};
  }
};

/// Sets what is being handled, for as long as it lives.
class HandlingScope : NonCopyable {
 public:
  HandlingScope(Core& core, std::uint64_t link, PeerId peer) noexcept
      : hold_(core), core_(core), outer_(Handling::of(core)) {
    set(Handling{link, peer, depth_of(core), false});
  }
  ~HandlingScope() { set(outer_); }

  /// The next raise is the message itself.
  void import_next_raise() const noexcept { shared_state_of(core_).handling_imports = true; }

 private:
  void set(const Handling& handling) const noexcept {
    SharedState& shared = shared_state_of(core_);
    shared.handling_link = handling.link;
    shared.handling_peer = static_cast<std::uint64_t>(handling.peer);
    shared.handling_depth = handling.depth;
    shared.handling_imports = handling.imports;
  }

  const Hold hold_;
  Core& core_;
  const Handling outer_;
};

}  // namespace detail
}  // namespace ev
