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

  /// Only the first use on a bus can throw.
  static Handling of(Core& core) {
    const SharedWords& words = words_of(core);
    return Handling{words.first, static_cast<PeerId>(words.second), words.third};
  }
  static SharedWords& words_of(Core& core) { return shared_words(core, 0x6C696E6B /* "link" */); }
};

/// Sets what is being handled, for as long as it lives.
class HandlingScope : NonCopyable {
 public:
  HandlingScope(Core& core, std::uint64_t link, PeerId peer) noexcept : hold_(core), core_(core) {
    SharedWords& words = Handling::words_of(core);
    outer_ = words;
    words = SharedWords{link, static_cast<std::uint64_t>(peer), 0};
  }
  ~HandlingScope() { Handling::words_of(core_) = outer_; }

  /// The next raise is the message itself.
  void import_next_raise() const noexcept { Handling::words_of(core_).third = depth_of(core_) + 1; }

 private:
  Hold hold_;
  Core& core_;
  SharedWords outer_ = {};
};

/// How many open links the bus has. Only the first use on a bus can throw.
inline std::uint64_t& open_links(Core& core) {
  return shared_words(core, 0x6C696E6B73 /* "links" */).first;
}

}  // namespace detail
}  // namespace ev
