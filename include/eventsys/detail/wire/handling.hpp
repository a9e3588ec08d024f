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

  /// All zeros unless a link or a replayer is at work.
  static Handling of(const Core& core) noexcept {
    const Handling* const handling = find_state<Handling>(core);
    return handling != nullptr ? *handling : Handling();
  }
};

/// How many of a bus's links are open.
struct OpenLinks {
  std::size_t count;
};

/// Sets what is being handled, for as long as it lives.
class HandlingScope : NonCopyable {
 public:
  HandlingScope(Core& core, std::uint64_t link, PeerId peer)
      : hold_(core), current_(open_state<Handling>(core)), outer_(current_) {
    current_ = Handling{link, peer, depth_of(core), false};
  }
  ~HandlingScope() { current_ = outer_; }

  /// The next raise is the message itself.
  void import_next_raise() const noexcept { current_.imports = true; }

 private:
  const Hold hold_;
  Handling& current_;
  const Handling outer_;
};

}  // namespace detail
}  // namespace ev
