// Which raises follow from input, so that a replay repeats them unasked. A tracked event that does
// not is input itself. A recorder and a replayer must agree on that, so each has a Lineage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "loop.hpp"
#include "post_set.hpp"

namespace ev {
namespace detail {

/// Its owner is an observer, and passes on what that sees.
class Lineage : NonCopyable {
 public:
  /// It is used only while the core calls its owner.
  explicit Lineage(Core& core);

  const Handling& handling;
  LoopPosition position;

  /// Before version 3, all mail was input, and a callback that no message caused was not.
  bool is_before_version_3 = false;

  /// Whether a replay repeats what is done now, within so many raises. It does not repeat what a
  /// link brings, even to a handler that it repeats.
  bool repeats_within(std::size_t raises) const noexcept {
    if (!innermost_.is_repeated) return false;
    return !handling.is_at(raises) || (is_before_version_3 && !handling.has_peer);
  }

  /// For a raise that begins within so many others.
  bool repeats(Route route, std::uint64_t post, std::size_t raises) const noexcept {
    return source_of(route) != InputSource::program ? posts_.has(post) : repeats_within(raises);
  }

  std::uint64_t mark_if_repeated() const noexcept {
    return !is_before_version_3 && repeats_within(depth_of(core_)) ? mark_ : 0;
  }
  bool repeats_mail(std::uint64_t marks) const noexcept { return (marks & mark_) != 0; }

  bool repeats(const PostDetails& post) const noexcept {
    // Mail is announced by whoever drains it.
    return post.route == Route::mailbox ? repeats_mail(post.marks)
                                        : repeats_within(depth_of(core_));
  }

  /// For what comes now by `route`, within so many raises.
  Moment moment(Route route, std::size_t raises) const noexcept;

  void begin_raise(Route route, bool is_repeated, bool is_input);
  void end_raise() noexcept;

  void add_repeated_post(std::uint64_t post) { posts_.add(post); }
  void end_post(std::uint64_t post) noexcept { posts_.remove(post); }

  /// For when its owner stops observing, perhaps inside a raise. The bus must live.
  void stop() noexcept;

 private:
  struct Raise {
    InputSource source;
    bool is_repeated;  // So is what its handlers do.
  };

  /// What those of one bus share.
  struct Common {
    std::uint64_t ever;
    std::size_t repeated_under_way;  // The sum of theirs.
  };

  void end_repeated(std::size_t raises) noexcept;
  InputSource source_within(Route route, std::size_t raises) const noexcept;

  const Core& core_;
  Common& common_;
  const std::uint64_t mark_;
  Raise innermost_ = {};
  std::vector<Raise> outer_;  // The others that are under way.
  std::size_t under_way_ = 0;
  std::size_t repeated_under_way_ = 0;
  PostSet posts_;  // Those that are pending, and that a replay repeats.
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "lineage.ipp"
#endif
