// The bodies for lane_reader.hpp.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>

#include "lane_reader.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::size_t LaneReader::mark() noexcept {
  const bool has_leftovers = has_marked_mail();
  marked_ = look();
  if (!has_marked_mail()) return 0;
  // A handler that posts must not be refused for the very posts that are being drained.
  if (!options_.waits && !has_leftovers) released_.store(marked_);
  const std::size_t one_chunk =
      (std::min<std::size_t>)(chain_.spares.held(), EventChain::usual_chunk);
  return static_cast<std::size_t>(marked_ - popped()) + one_chunk;
}

EVENTSYS_IMPL std::size_t LaneReader::deliver_marked(Core& core, std::uint32_t sender) {
  std::size_t delivered = 0;
  const auto goes_on = [&] { return has_marked_mail() && is_open(core) && !is_closed_; };
  while (goes_on()) {
    // Room is given back in steps, so that a waiting sender refills while this empties.
    const std::uint64_t step_end = popped() + (std::min<std::size_t>)(room() / 4, longest_step);
    const auto give_back = finally([this] { release_room(); });
    do {
      StoredEvent& stored = chain_.read.stored();
      EventType* const type = static_cast<EventType*>(stored.event);
      if (has_gate(core) && type != nullptr &&
          gates_precede(core, {identify(*type), Route::mailbox, 0, marks_of(stored)})) {
        continue;
      }
      if (EVENTSYS_LIKELY(type != nullptr)) prepare_delivery(core, *type, stored);
      pass(chain_.read);
      if (EVENTSYS_UNLIKELY(type == nullptr)) continue;
      deliver_one(core, *type, stored, sender);
      ++delivered;
    } while (popped() < step_end && goes_on());
  }
  return delivered;
}

EVENTSYS_IMPL bool LaneReader::destroy_ended() noexcept {
  if (ended_.empty()) return false;
  ++destroying_;
  ended_.destroy(options_.is_locked);
  --destroying_;
  return true;
}

EVENTSYS_IMPL void LaneReader::close() noexcept {
  if (is_closed_) return;
  const std::lock_guard<LaneLock> lock(mutex_);
  end_ = written_.exchange(closed);
  is_closed_ = true;
}

EVENTSYS_IMPL void LaneReader::pop_gaps() noexcept {
  const std::uint64_t before = popped();
  while (popped() != end_ && chain_.read.stored().event == nullptr) pass(chain_.read);
  if (popped() != before || is_closed_) release_room();
}

EVENTSYS_IMPL StoredEvent* LaneReader::next(Place& place, std::uint64_t end) const noexcept {
  if (place.passed <= popped()) place = chain_.read;
  while (place.passed < end) {
    StoredEvent& stored = pass(place);
    if (stored.event != nullptr) return &stored;
  }
  return nullptr;
}

EVENTSYS_IMPL std::uint64_t LaneReader::look() noexcept {
  if (is_closed_) return end_;
  // The writer of a locked lane makes no fence. Its lock orders it with one who asks to be woken.
  std::unique_lock<LaneLock> lock(mutex_, std::defer_lock);
  if (options_.is_locked && shared_->wakeups.is_wanted()) lock.lock();
  return end_ = written_.load();
}

EVENTSYS_IMPL void LaneReader::release_room() noexcept {
  if (ended_.empty() && destroying_ == 0) chain_.recycle_passed();
  if (popped() > released_.load(std::memory_order_relaxed)) released_.store(popped());
  if (waiting_.load()) shared_->wakeups.wake_sleepers();
}

}  // namespace detail
}  // namespace ev
