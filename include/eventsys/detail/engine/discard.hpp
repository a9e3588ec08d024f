// Destroying some of the pending posts, and leaving the rest in order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core.hpp"
#include "lifetime.hpp"

namespace ev {
namespace detail {

/// Discards among the posts that were pending when it was made. Until it ends no drain can begin,
/// so no destructor can deliver a post whose turn has yet to come.
class Discarding : NonCopyable {
 public:
  explicit Discarding(Core& core) noexcept
      : hold_(core),
        core_(core),
        queue_(core.queue),
        ordinary_end_(queue_.ordinary.pushed()),
        latest_end_(queue_.latest.next_serial()) {
    if (queue_.ordinary.discarding++ == 0) queue_.by_key.forget_popped(queue_.ordinary);
  }
  ~Discarding() {
    --queue_.ordinary.discarding;
    if (!queue_.is_busy() && core_.is_open()) queue_.ordinary.trim();
    queue_.update_unchecked_room();
  }

  /// Discards the posts that `keys` covers and whose stored event `matches`, and returns how many.
  template <class Matches>
  std::size_t where(KeyFilter keys, Matches matches) noexcept {
    const auto offer = [&](LatestPost& post) {
      if (keys.covers(post.stored().key()) && matches(post.stored())) take_out(post);
    };
    for (LatestPost* next = keys.is_every_key ? queue_.latest.oldest() : nullptr;
         LatestPost* const post = next;) {
      next = post->next;
      offer(*post);
    }
    const bool looks_up = !keys.is_every_key && queue_.latest.size() != 0;
    for (std::uint32_t channel = 0; looks_up && channel < core_.events.channels().size();
         ++channel) {
      LatestPost* const first = queue_.latest.find(channel, keys.key);
      if (first != nullptr && first->later != nullptr) offer(*first->later);
      if (first != nullptr) offer(*first);
    }
    queue_.by_key.visit(queue_.ordinary, keys, ordinary_end_, [&](StoredEvent& stored) {
      if (matches(stored)) discard(stored);
    });
    return finish();
  }

 private:
  void discard(StoredEvent& stored) noexcept;
  void take_out(LatestPost& post) noexcept;
  std::size_t finish() noexcept;

  const Hold hold_;
  Core& core_;
  PostQueue& queue_;
  const std::uint64_t ordinary_end_;
  const std::uint64_t latest_end_;
  LatestPost* taken_out_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "discard.ipp"
#endif
