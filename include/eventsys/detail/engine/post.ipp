// The bodies for post.hpp.
#pragma once

#include <cstring>

#include "errors.hpp"
#include "loop_observers.hpp"
#include "post.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD inline void refuse_slicing(Core& core, const EventType& type) {
  report(&core, {name_of(type).c_str(), " cannot be stored: ", slicing_error});
}

EVENTSYS_IMPL Channel* open_channel_to_store(Core& core, const EventBuilder& event) {
  return event.slices ? (refuse_slicing(core, *event.type), nullptr)
                      : open_channel(core, *event.type);
}

EVENTSYS_COLD inline void refuse_post(Core& core, const Channel& channel) {
  report(&core, {"posting ", channel.name, " would take the queue past its limit of ",
                 decimal(core.queue.limit()).c_str(),
                 " bytes. Drain more often, or call set_queue_limit."});
}

/// Whether the queue's limit leaves room for `size` bytes. If not, it reports that.
EVENTSYS_INLINE bool has_room(Core& core, const Channel& channel, std::size_t size) {
  return size <= core.queue.room() || (refuse_post(core, channel), false);
}

/// Null if the post is not to happen.
EVENTSYS_INLINE Channel* open_channel_to_queue(Core& core, const EventBuilder& event) {
  Channel* const channel = open_channel_to_store(core, event);
  return channel != nullptr && has_gate(core) && gates_take_post(core, channel->info().id)
             ? nullptr
             : channel;
}

inline void announce_queued(Core& core, const Channel& channel, StoredEvent& stored, bool is_latest,
                            const void* caller) noexcept {
  if (!stored.has_disposal()) return;
  const PostInfo post = {0, {}, stored.key(), Route::queue, caller, 0, 0};
  stored.set_post(announce_post(core, channel, {post, stored.payload(), is_latest}));
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void post_checked(Core& core, const EventBuilder& event,
                                                 EventKey key, const void* caller) {
  Channel* const channel = open_channel_to_queue(core, event);
  if (channel == nullptr) return;
  const bool has_module_tag = is_detachable(*event.type);
  const Cause cause = core.cause;
  const StoredEvent::Parts parts =
      StoredEvent::parts_for(key.has_value(), event.payload.destroy != nullptr || has_module_tag ||
                                                  core.observers.any() || cause.is_set());
  const std::size_t size =
      StoredEvent::size_for(event.payload, parts) + StoredEvent::size_for(cause);
  if (!has_room(core, *channel, size)) return;
  core.queue.ordinary.reserve(size);
  const Hold hold(core);
  StoredEvent* const stored = append(core, *channel, event, key, parts, size);
  if (stored == nullptr) return;
  if (EVENTSYS_UNLIKELY(cause.is_set())) {
    stored->set_cause(cause);
    core.queue.causes_end = core.queue.ordinary.pushed();
  }
  if (has_module_tag) stored->tag_with_module(*event.type);
  core.queue.update_unchecked_room();
  announce_queued(core, *channel, *stored, false, caller);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void post_built_checked(Core& core, const EventBuilder& event,
                                                        EventKey key) {
  post_checked(core, event, key, EVENTSYS_RETURN_ADDRESS());
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void post_bytes_checked(Core& core, EventType& type,
                                                        const void* bytes, std::size_t size,
                                                        std::uint64_t key_number,
                                                        KeyKind key_kind) {
  auto copy = [bytes, size](void* where) { std::memcpy(where, bytes, size); };
  const EventBuilder event = {
      &type,
      {size, usual_alignment, nullptr},
      [](void* where, void* context) { (*static_cast<decltype(copy)*>(context))(where); },
      &copy,
      false};
  post_checked(core, event, make_key(key_number, key_kind), EVENTSYS_RETURN_ADDRESS());
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void post_latest(Core& core, const EventBuilder& event,
                                                 EventKey key) {
  EVENTSYS_CHECK_THREAD(core, );
  Channel* const channel = open_channel_to_queue(core, event);
  if (channel == nullptr) return;
  LatestPosts& latest = core.queue.latest;
  const Cause cause = core.cause;
  const std::size_t size =
      StoredEvent::size_for(event.payload, StoredEvent::with_both) + StoredEvent::size_for(cause);
  if (latest.replaceable(channel->index, key) == nullptr && !has_room(core, *channel, size)) return;

  const Building building(core, core.queue.building_latest);
  LatestPost& post = latest.take_block(channel->index, size);
  auto undo = finally([&] { latest.give_back(post); });
  StoredEvent& stored = StoredEvent::start(&post + 1, size, event.payload,
                                           StoredEvent::parts_for(key.has_value(), true), key);
  event.build(stored.payload(), event.arguments);
  undo.dismiss();
  if (!core.is_open()) return drop_latest(core, post);

  stored.event = channel;
  stored.set_cause(cause);
  stored.tag_with_module(*event.type);
  LatestPost* const replaced = latest.replaceable(channel->index, key);
  if (replaced != nullptr) latest.unlink(*replaced);
  latest.link(post, core.queue.ordinary.pushed());
  core.queue.update_unchecked_room();
  announce_queued(core, *channel, stored, true, EVENTSYS_RETURN_ADDRESS());
  if (replaced != nullptr) drop_latest(core, *replaced);
}

}  // namespace detail
}  // namespace ev
