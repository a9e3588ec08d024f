// The listeners of one priority in one list, oldest first, in one block of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "pool.hpp"
#include "slot.hpp"

namespace ev {
namespace detail {

/// Adding appends, and removing leaves a blank slot, so both take constant time. Calls that move
/// slots tick the clock, and may be made during a raise.
class alignas(8) Band : NonCopyable {
 public:
  /// The age of the slot that follows the last, at which every raise stops.
  enum : std::uint32_t { end_age = 0xFFFFFFFF };

  EVENTSYS_NOINLINE static Band* make(SubscriptionPool& pool, int priority, Serial base,
                                      Band* next) {
    Band* band = ::new (allocate(pool.memory(), bytes_for(smallest))) Band(priority, base, next);
    band->end_at(0);
    return band;
  }

  /// Takes the band that `link` points at out of its chain.
  EVENTSYS_NOINLINE static void destroy(SubscriptionPool& pool, Band*& link) noexcept {
    Band* const band = link;
    link = band->next;
    deallocate(pool.memory(), band, bytes_for(band->capacity_));
    pool.tick();
  }

  /// Makes room in a full band. It may move, and `link` with it.
  EVENTSYS_NOINLINE static void grow(SubscriptionPool& pool, Band*& link) {
    const std::uint32_t size = link->size_;
    if (link->live_ < size - size / 4) return link->compact(pool);
    const std::uint32_t capacity = size < 64 ? 4 * size : size < 1024 ? 2 * size : size + size / 4;
    move_to(pool, link, allocate(pool.memory(), bytes_for(capacity)), capacity);
  }

  EVENTSYS_NOINLINE static void shrink_to_fit(SubscriptionPool& pool, Band*& link) noexcept {
    link->compact(pool);
    if (link->size_ == link->capacity_) return;
    if (void* block = try_allocate(pool.memory(), bytes_for(link->size_))) {
      move_to(pool, link, block, link->size_);
    }
  }

  EVENTSYS_INLINE Slot* data() noexcept { return reinterpret_cast<Slot*>(this + 1); }
  /// It reads nothing, so the band may be gone.
  EVENTSYS_INLINE static std::uint32_t index_in(const Band* band, const Slot* slot) noexcept {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(slot) - reinterpret_cast<std::uintptr_t>(band);
    return static_cast<std::uint32_t>((offset - sizeof(Band)) / sizeof(Slot));
  }
  std::uint32_t size() const noexcept { return size_; }
  bool is_full() const noexcept { return size_ == capacity_; }
  std::uint32_t live() const noexcept { return live_; }

  /// The age that a listener with this serial would have, held between 0 and `end_age`.
  EVENTSYS_INLINE std::uint32_t age_of(std::uint64_t serial) const noexcept {
    const std::uint64_t age = serial > number(base) ? serial - number(base) : 0;
    return age < end_age ? static_cast<std::uint32_t>(age) : std::uint32_t{end_age};
  }

  /// A slot whose age is set, for the caller to fill in. It has the position `size() - 1`.
  EVENTSYS_INLINE Slot& append(Serial serial) noexcept {
    EVENTSYS_ASSERT(size_ < capacity_ && age_of(number(serial)) != end_age);
    Slot& slot = data()[size_];
    slot.age = static_cast<std::uint32_t>(number(serial) - number(base));
    ++live_;
    end_at(size_ + 1);
    return slot;
  }

  /// Whether so many listeners of one type come last that the next should have its `run_thunk`.
  EVENTSYS_INLINE bool ends_in_run(Thunk thunk, Thunk run_thunk) noexcept {
    if (size_ < shortest_run) return false;
    const Slot* const end = data() + size_;
    if (end[-1].thunk == run_thunk) return true;
    for (const Slot* slot = end; slot != end - shortest_run;) {
      if ((--slot)->thunk != thunk) return false;
    }
    return true;
  }

  /// Another listener must be left.
  void erase(std::uint32_t at) noexcept {
    EVENTSYS_ASSERT(at < size_ && data()[at].id != 0 && live_ > 1);
    data()[at].thunk = nullptr;
    data()[at].id = 0;
    data()[at].blank_until = at + 1;
    --live_;
    while (data()[size_ - 1].id == 0) end_at(size_ - 1);
  }

  /// The position that follows the blank slots from `at` on. It is noted for the next raise.
  std::uint32_t skip_blanks(std::uint32_t at) noexcept {
    std::uint32_t end = at;
    while (data()[end].id == 0) end = data()[end].blank_until;  // The last slot is never blank.
    return data()[at].blank_until = end;
  }

  /// The position of the first slot that is at least `age` old. `guess` is tried first.
  std::uint32_t find(std::uint32_t age, std::uint32_t guess) noexcept {
    const Slot* const all = data();
    if (guess - 1 < size_ && all[guess - 1].age < age && all[guess].age >= age) return guess;
    std::uint32_t low = 0;
    for (std::uint32_t high = size_; low < high;) {
      const std::uint32_t middle = low + (high - low) / 2;
      if (all[middle].age < age) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Whether skipping the blank slots costs a few raises more than `compact` would.
  bool slows_raises() const noexcept { return size_ - live_ > size_ / 32; }
  bool is_sparse() const noexcept { return capacity_ > 64 && live_ < capacity_ / 8; }

  EVENTSYS_NOINLINE void compact(SubscriptionPool& pool) noexcept {
    Slot* const all = data();
    std::uint32_t kept = 0;
    // Blank slots fall at random, so this loop has no branch on them.
    for (std::uint32_t at = 0, count = size_; at < count; ++at) {
      const bool is_live = all[at].id != 0;
      all[kept] = all[at];
      kept += is_live;
    }
    for (std::uint32_t at = 0; at < kept; ++at) pool[all[at].id].position = at;
    EVENTSYS_ASSERT(kept == live_);
    end_at(kept);
    pool.tick();
  }

  Band* next;
  const Serial base;  // No listener here is older.
  const int priority;

 private:
  enum : std::uint32_t { smallest = 4, shortest_run = 8 };

  Band(int level, Serial oldest, Band* after) noexcept
      : next(after), base(oldest), priority(level) {}

  static std::size_t bytes_for(std::uint32_t capacity) noexcept {
    return sizeof(Band) + (std::size_t{capacity} + 1) * sizeof(Slot);
  }

  static void move_to(SubscriptionPool& pool, Band*& link, void* block,
                      std::uint32_t capacity) noexcept {
    Band* const moved = ::new (block) Band(link->priority, link->base, link->next);
    moved->size_ = link->size_;
    moved->live_ = link->live_;
    moved->capacity_ = capacity;
    std::memcpy(moved->data(), link->data(), (moved->size_ + 1) * sizeof(Slot));
    destroy(pool, link);
    link = moved;
  }

  void end_at(std::uint32_t size) noexcept {
    size_ = size;
    data()[size].thunk = nullptr;
    data()[size].age = end_age;
  }

  std::uint32_t size_ = 0;
  std::uint32_t live_ = 0;
  std::uint32_t capacity_ = smallest;
};

}  // namespace detail
}  // namespace ev
