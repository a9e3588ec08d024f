// All the pending posts of a bus, and the limit on their size.
#pragma once

#include <cstddef>
#include <cstdint>

#include "chunks.hpp"
#include "key_index.hpp"
#include "latest.hpp"

namespace ev {
namespace detail {

class PostQueue : NonCopyable {
 public:
  explicit PostQueue(Memory* memory) noexcept : ordinary(memory), latest(memory), by_key(memory) {}

  std::size_t pending() const noexcept {
    const auto places = static_cast<std::size_t>(ordinary.pushed() - ordinary.popped());
    const std::size_t gaps = ordinary.discarded() + building;
    return (places > gaps ? places - gaps : 0) + latest.size();  // A closing bus pops every gap.
  }

  std::size_t limit() const noexcept { return limit_; }
  std::size_t room() const noexcept {
    // Discarded posts hold their memory until a drain passes them, so only so much is forgiven.
    const std::size_t discarded = ordinary.discarded_bytes();
    return room_beside(ordinary.bytes() - (discarded < limit_ ? discarded : limit_));
  }

  void set_limit(std::size_t bytes) noexcept {
    limit_ = bytes;
    update_unchecked_room();
  }

  /// While this is set there is no unchecked room, so each post takes the slow path.
  void set_checks_all(bool checks_all) noexcept {
    checks_all_ = checks_all;
    update_unchecked_room();
  }

  /// Only the slow path stores a post's cause. The first post after this is off takes it too.
  void set_stores_causes(bool has_cause) noexcept {
    stores_causes_ = has_cause;
    if (has_cause) ordinary.forbid_unchecked();
  }

  /// Works out how many bytes may be posted without checks. It must follow any post on the slow
  /// path.
  void update_unchecked_room() noexcept {
    needs_checks() ? ordinary.forbid_unchecked() : ordinary.allow_unchecked(room());
  }

  EVENTSYS_INLINE void end_drain() noexcept {
    draining = false;
    // Another fiber may be in the middle of a post, or of discarding one.
    const bool is_empty = !is_being_changed() && ordinary.rewind_if_empty();
    if (EVENTSYS_UNLIKELY(!is_empty || needs_checks())) return update_unchecked_room();
    ordinary.allow_unchecked(room_beside(0));
  }

  ChunkQueue ordinary;
  LatestPosts latest;
  KeyIndex<ChunkQueue> by_key;  // Of the ordinary posts.

  // While users' code runs on a stored event, no drain may begin and the chunks must stay as they
  // are.
  std::uint32_t building = 0;
  std::uint32_t building_latest = 0;
  bool draining = false;
  bool is_building() const noexcept { return (building | building_latest) != 0; }
  bool is_being_changed() const noexcept {
    return (building | building_latest | ordinary.discarding) != 0;
  }
  bool is_busy() const noexcept { return is_being_changed() || draining; }

  /// Until so many ordinary posts have ever been taken, each delivery sets the cause.
  std::uint64_t causes_end = 0;

 private:
  bool needs_checks() const noexcept { return checks_all_ || stores_causes_; }

  std::size_t room_beside(std::size_t ordinary_bytes) const noexcept {
    const std::size_t used = ordinary_bytes + latest.bytes();
    return used < limit_ ? limit_ - used : 0;
  }

  bool checks_all_ = false;
  bool stores_causes_ = false;
  std::size_t limit_ = std::size_t{256} << 20;
};

}  // namespace detail
}  // namespace ev
