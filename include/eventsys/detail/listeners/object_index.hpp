// Finds the subscriptions of an object's methods, or of a function, among many.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../support/hash.hpp"
#include "pool.hpp"

namespace ev {
namespace detail {

/// One of the subscriptions that are wanted, and how many a search met. It may stop at the second.
struct Match {
  SubscriptionId id;
  std::uint32_t count;

  void note(SubscriptionId candidate, bool matches) noexcept {
    id = matches && count == 0 ? candidate : id;
    count += matches;
  }
};

/// A hash table of ids, by object alone or by object and list. It is built when it is first asked,
/// so those who keep handles never pay for it, and it is dropped when the pool outgrows it.
class alignas(8) ObjectIndex : NonCopyable {
 public:
  /// The index of that kind in the chain at `first`, built if need be. Null if there is no memory.
  static ObjectIndex* open(ObjectIndex*& first, SubscriptionPool& pool, bool by_list) noexcept {
    ObjectIndex** link = &first;
    while (*link != nullptr && (*link)->by_list_ != by_list) link = &(*link)->other_;
    if (*link == nullptr) *link = build(pool, by_list);
    return *link;
  }

  static void drop_all(ObjectIndex*& first, Memory* memory) noexcept {
    while (ObjectIndex* index = first) {
      first = index->other_;
      deallocate(memory, index, bytes_for(index->capacity_));
    }
  }

  EVENTSYS_NOINLINE static void insert(ObjectIndex*& first, Memory* memory, SubscriptionId id,
                                       const Subscription& record) noexcept {
    for (ObjectIndex* index = first; index != nullptr; index = index->other_) {
      if (id >= index->capacity_) return drop_all(first, memory);
      index->link(id, record);
    }
  }

  static void erase(ObjectIndex* first, SubscriptionId id) noexcept {
    for (ObjectIndex* index = first; index != nullptr; index = index->other_) {
      const std::uint32_t before = index->previous()[id];
      const std::uint32_t after = index->next()[id];
      index->next()[before] = after;
      index->previous()[after] = before;
    }
  }

  /// `in` is null unless the index is by list.
  template <class Wanted>
  EVENTSYS_INLINE Match find(SubscriptionPool& pool, const Wanted& wanted,
                             const ListAddress* in) noexcept {
    Match match = {0, 0};
    for (SubscriptionId id = next()[bucket(wanted.object, in != nullptr ? *in : ListAddress())];
         id != 0 && match.count < 2; id = next()[id]) {
      match.note(id, wanted(pool[id]) && (in == nullptr || pool[id].is_in(*in)));
    }
    return match;
  }

 private:
  ObjectIndex(std::uint32_t capacity, bool by_list) noexcept
      : capacity_(capacity), by_list_(by_list) {}

  static std::size_t bytes_for(std::uint32_t capacity) noexcept {
    return sizeof(ObjectIndex) + 3 * sizeof(std::uint32_t) * capacity;
  }

  EVENTSYS_NOINLINE static ObjectIndex* build(SubscriptionPool& pool, bool by_list) noexcept {
    const std::uint32_t capacity = pool.id_limit() + pool.id_limit() / 4;
    void* const block = try_allocate(pool.memory(), bytes_for(capacity));
    if (block == nullptr) return nullptr;
    ObjectIndex* const index = ::new (block) ObjectIndex(capacity, by_list);
    std::memset(index->next() + capacity, 0, capacity * sizeof(std::uint32_t));
    pool.for_each([index](SubscriptionId id, const Subscription& record) {
      if (record.is_indexed()) index->link(id, record);
    });
    return index;
  }

  // Chains run through two arrays by id. `next` goes on with the heads of the chains, so that
  // `erase` needs no hash, and the `previous` of id 0 takes the writes at their ends.
  std::uint32_t* next() noexcept { return reinterpret_cast<std::uint32_t*>(this + 1); }
  std::uint32_t* previous() noexcept { return next() + 2 * std::size_t{capacity_}; }

  EVENTSYS_INLINE std::uint32_t bucket(const void* object, const ListAddress& in) const noexcept {
    const std::uint64_t list =
        in.key.value() * 0xD6E8FEB86659FD93ULL + (std::uint64_t{in.channel} << 48);
    const std::uint64_t hash = scatter(reinterpret_cast<std::uintptr_t>(object) + list);
    return capacity_ + static_cast<std::uint32_t>(hash * capacity_ >> 32);
  }

  EVENTSYS_INLINE void link(SubscriptionId id, const Subscription& record) noexcept {
    const std::uint32_t head =
        bucket(record.handler.object, by_list_ ? record.address() : ListAddress());
    const std::uint32_t after = next()[head];
    next()[id] = after;
    previous()[after] = next()[head] = id;
    previous()[id] = head;
  }

  ObjectIndex* other_ = nullptr;  // The index of the other kind.
  const std::uint32_t capacity_;
  const bool by_list_;
};

}  // namespace detail
}  // namespace ev
