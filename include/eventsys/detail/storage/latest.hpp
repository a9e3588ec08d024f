// The posts of `post_latest`. They are kept beside the queue, so that replacing one frees its room
// at once, and each notes its place in the queue's order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../support/array.hpp"
#include "../support/table.hpp"
#include "stored_event.hpp"

namespace ev {
namespace detail {

/// Heads a block that holds one stored event.
struct alignas(8) LatestPost {
  LatestPost* previous;
  LatestPost* next;
  LatestPost* later;            // The second pending post of its event and key, or null.
  std::uint64_t queued_before;  // How many ordinary posts were made before this one.
  std::uint64_t serial;
  std::uint32_t channel;
  std::uint32_t capacity;

  StoredEvent& stored() noexcept { return *reinterpret_cast<StoredEvent*>(this + 1); }
};

class LatestPosts : NonCopyable {
 public:
  explicit LatestPosts(Memory* memory) noexcept;

  LatestPost* oldest() const noexcept { return oldest_; }
  std::size_t size() const noexcept { return size_; }
  std::size_t bytes() const noexcept { return bytes_; }
  std::uint64_t next_serial() const noexcept { return next_serial_; }

  /// From now on, the oldest of the pending posts of each event and key keeps its place. Otherwise
  /// one that is renewed in each drain would never arrive.
  void note_drain() noexcept { drained_until_ = next_serial_; }

  /// The post that a new one of this event and key would replace, or null.
  LatestPost* replaceable(std::uint32_t channel, EventKey key) const noexcept {
    LatestPost* const first = find(channel, key);
    return first != nullptr && first->serial < drained_until_ ? first->later : first;
  }

  /// The oldest of an event and key, or null.
  LatestPost* find(std::uint32_t channel, EventKey key) const noexcept {
    if (channel >= events_.size() || events_[channel] == nullptr) return nullptr;
    return key.has_value() ? events_[channel]->keyed.get(number_of(key))
                           : events_[channel]->unkeyed;
  }

  /// Whether an event has a block that is not spare.
  bool contains(std::uint32_t channel) const noexcept {
    return channel < events_.size() && events_[channel] != nullptr && events_[channel]->taken != 0;
  }

  /// A block for a stored event of `size` bytes, for which `link` will succeed.
  LatestPost& take_block(std::uint32_t channel, std::size_t size);

  void give_back(LatestPost& block) noexcept;

  /// No post of that event and key may be `replaceable`.
  void link(LatestPost& post, std::uint64_t queued_before) noexcept;

  void unlink(LatestPost& post) noexcept;
  void shrink_to_fit() noexcept;

 private:
  struct OfEvent {
    explicit OfEvent(Memory* memory) noexcept;
    Table<LatestPost*> keyed;
    LatestPost* unkeyed = nullptr;
    LatestPost* spare = nullptr;
    std::size_t taken = 0;
  };

  void free_spares(OfEvent& event) noexcept;

  LatestPost* oldest_ = nullptr;
  LatestPost* newest_ = nullptr;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t next_serial_ = 0;
  std::uint64_t drained_until_ = 0;
  Array<OfEvent*> events_;  // By channel.
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "latest.ipp"
#endif
