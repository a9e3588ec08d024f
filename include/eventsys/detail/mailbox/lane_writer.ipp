// The bodies for lane_writer.hpp.
#pragma once

#include <atomic>
#include <chrono>
#include <new>
#include <utility>

#include "lane_writer.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Lane::Lane(Shared<MailboxShare> shared, const LaneOptions& options)
    : LaneReader(std::move(shared), options) {}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool Lane::post_built(const EventBuilder& event, Posting posting) {
  if (event.slices) refuse(*event.type, slicing_error);
  return options_.is_locked ? post_apart(event, posting, EVENTSYS_RETURN_ADDRESS())
                            : post_in_place(event, posting, EVENTSYS_RETURN_ADDRESS());
}

EVENTSYS_IMPL void Lane::abandon() noexcept {
  if (building_ != 0) {  // A payload's constructor has destroyed the sender.
    last_share_ = Shared<Lane>::again(this);
    return;
  }
  // A mailbox that is woken only by posts may not look at this lane for a long time.
  chain_.spares.free_all();
  abandoned_.store(true, std::memory_order_release);
}

// Throws on the sender's thread, where the bus's error handler must not run.
EVENTSYS_COLD EVENTSYS_IMPL void Lane::refuse(const EventType& type, const std::string& why) {
  fail(Error("a sender cannot post " + name_of(type) + ": " + why));
}

EVENTSYS_IMPL std::size_t Lane::free_room() const noexcept {
  const std::uint64_t taken = chain_.write.passed - released_.load() + promised_;
  const std::size_t all = room();
  return taken < all ? all - static_cast<std::size_t>(taken) : 0;
}

EVENTSYS_IMPL void Lane::update_unchecked_room() noexcept {
  seen_changes_ = shared_->changes.load(std::memory_order_acquire);
  const bool needs_checks = shared_->wakeups.is_closed() || shared_->is_observed.load();
  const std::size_t free = needs_checks ? 0 : free_room();
  unchecked_room_ = free < chain_.room_in_chunk() ? free : chain_.room_in_chunk();
}

EVENTSYS_COLD EVENTSYS_IMPL bool Lane::reject(Lock* lock, const EventType& type, Posting posting) {
  const bool is_error = !notices_closing() && posting.must_succeed;
  const std::size_t limit = room();
  if (lock != nullptr) lock->unlock();
  if (!is_error) return false;
  refuse(type, "it would take the mailbox past its limit of " + decimal(limit) +
                   " bytes. Drain more often, or call Mailbox::set_limit.");
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool Lane::wait_for_room(const EventType& type, std::size_t size,
                                                         Posting posting) {
  if (!options_.waits) return reject(nullptr, type, posting);
  while (!has_room(size)) {
    if (notices_closing()) return false;
    if (size > room()) {
      refuse(type, "it takes " + decimal(size) + " bytes, and the sender's room is " +
                       decimal(room()) +
                       (options_.fixed_room != 0 ? ". Ask Mailbox::sender for more."
                                                 : ". Call Mailbox::set_limit."));
    }
    if (!posting.must_succeed) return false;
    if (building_ != 0) refuse(type, "its room is full, and it is copying another event.");
    if (shared_->draining_thread.load(std::memory_order_relaxed) == thread_token()) {
      refuse(type, "its room is full, and the drain that would empty it is waiting for this call.");
    }
    waiting_.store(true);
    shared_->wakeups.await_room([&] { return size <= free_room() || size > room(); });
    waiting_.store(false);
  }
  return true;
}

EVENTSYS_IMPL Lane::Layout Lane::layout_for(const PayloadType& payload, EventKey key,
                                            bool needs_envelope) const noexcept {
  const StoredEvent::Parts full = StoredEvent::parts_for(key.has_value(), true);
  const std::size_t size = StoredEvent::size_for(payload, full) + sizeof(Envelope) +
                           (options_.is_locked ? sizeof(PayloadBlock) : 0);
  if (needs_envelope || (shared_->is_observed.load() && size <= room()))
    return {payload, full, size};
  const StoredEvent::Parts plain = StoredEvent::parts_for(key.has_value(), false);
  return {payload, plain, StoredEvent::size_for(payload, plain)};
}

EVENTSYS_IMPL StoredEvent& Lane::start_stored(const Layout& layout, EventKey key,
                                              const void* caller) {
  char* const where = chain_.grow_and_extend(layout.size);
  unchecked_room_ = 0;
  StoredEvent& stored = StoredEvent::start(where, layout.size, layout.payload, layout.parts, key);
  if (!stored.has_disposal()) return stored;
  const std::chrono::nanoseconds now = shared_->is_observed.load()
                                           ? std::chrono::steady_clock::now().time_since_epoch()
                                           : std::chrono::steady_clock::duration();
  ::new (&envelope_of(stored)) Envelope{{caller, now.count()}};
  const bool may_ask_bus =
      shared_->thread_handling_input.load(std::memory_order_relaxed) == thread_token();
  if (may_ask_bus) set_marks(stored, repeat_marks(*shared_->core));
  if (options_.is_locked) ::new (&payload_block_of(stored)) PayloadBlock{nullptr, 0};
  return stored;
}

EVENTSYS_IMPL bool Lane::post_in_place(const EventBuilder& event, Posting posting,
                                       const void* caller) {
  const Layout layout = layout_for(event.payload, posting.key, event.payload.destroy != nullptr);
  if (!has_room(layout.size) && !wait_for_room(*event.type, layout.size, posting)) return false;
  const ChainPlace place = chain_.write;
  StoredEvent& stored = start_stored(layout, posting.key, caller);
  ++building_;
  const auto built = finally([&] { end_building(stored, place); });
  event.build(stored.payload(), event.arguments);
  stored.event = event.type;
  return true;
}

EVENTSYS_IMPL void Lane::end_building(StoredEvent& stored, ChainPlace place) noexcept {
  const bool is_newest = chain_.write.passed == place.passed + stored.size;
  if (stored.event == nullptr) is_newest ? chain_.retract(stored) : stored.discard();
  if (--building_ != 0) return;
  const Shared<Lane> held = std::move(last_share_);
  const std::uint64_t end = chain_.write.passed;
  update_unchecked_room();
  if (end != place.passed && !publish()) {
    while (place.passed != end) {
      StoredEvent& late = pass(place);
      if (late.event != nullptr) late.destroy_payload();
    }
  }
  if (held.get() != nullptr) abandon();
}

EVENTSYS_IMPL bool Lane::post_apart(const EventBuilder& event, Posting posting,
                                    const void* caller) {
  const PayloadType pointer = {sizeof(void*), alignof(void*), event.payload.destroy};
  const Layout layout = layout_for(pointer, posting.key, true);
  const std::size_t block_size =
      StoredEvent::size_for(event.payload, StoredEvent::plain) - sizeof(StoredEvent);
  const Shared<Lane> held = Shared<Lane>::again(this);  // A constructor may destroy the mailbox.
  {
    // The room comes first, so that the arguments are untouched if there is none.
    Lock lock(mutex_);
    if (!has_room(layout.size + block_size)) return reject(&lock, *event.type, posting);
    promised_ += layout.size + block_size;
    unchecked_room_ = 0;
  }
  void* block = nullptr;
  void* payload = nullptr;
  auto undo = finally([&] {
    if (payload != nullptr && pointer.destroy != nullptr) pointer.destroy(payload);
    ::operator delete(block);
    const Lock lock(mutex_);
    promised_ -= layout.size + block_size;
  });
  block = ::operator new(block_size);
  void* const aligned = align_up(static_cast<char*>(block), event.payload.alignment);
  event.build(aligned, event.arguments);
  payload = aligned;

  Lock lock(mutex_);
  if (shared_->wakeups.is_closed()) return true;
  StoredEvent& stored = start_stored(layout, posting.key, caller);
  undo.dismiss();
  stored.point_at(payload);
  stored.event = event.type;
  payload_block_of(stored) = PayloadBlock{block, block_size};
  chain_.write.passed += block_size;
  promised_ -= layout.size + block_size;
  publish(lock);
  return true;
}

}  // namespace detail
}  // namespace ev
