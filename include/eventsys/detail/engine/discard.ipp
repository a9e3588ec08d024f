// The bodies for discard.hpp.
#pragma once

#include "discard.hpp"
#include "post.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void Discarding::discard(StoredEvent& stored) noexcept {
  ++count_;
  const std::uint64_t post = stored.post();
  const Destroy destroy = stored.destructor();
  void* const payload = stored.payload();
  queue_.ordinary.discard(stored);
  if (post != 0) announce_post_end(core_, post);
  if (destroy != nullptr) destroy(payload);
}

EVENTSYS_IMPL void Discarding::take_out(LatestPost& post) noexcept {
  if (post.serial >= latest_end_) return;
  queue_.latest.unlink(post);
  post.next = taken_out_;
  taken_out_ = &post;
}

EVENTSYS_IMPL std::size_t Discarding::finish() noexcept {
  for (; LatestPost* const post = taken_out_; ++count_) {
    taken_out_ = post->next;
    drop_latest(core_, *post);
  }
  return count_;
}

}  // namespace detail
}  // namespace ev
