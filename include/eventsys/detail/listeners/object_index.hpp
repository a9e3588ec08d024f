// Finds the method subscriptions of an object among many.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../support/hash.hpp"
#include "pool.hpp"

namespace ev {
namespace detail {

/// One of an object's method subscriptions, and how many a search met. It may stop at the second.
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
    while (*link != nullptr && (*link)->by_list_ != by_list) link = &(*link)->next_;
    if (*link == nullptr) *link = build(pool, by_list);
    return *link;
  }

  static void drop_all(ObjectIndex*& first, Memory* memory) noexcept {
    while (ObjectIndex* index = first) {
      first = index->next_;
      deallocate(memory, index, bytes_for(index->capacity_));
    }
  }

  EVENTSYS_NOINLINE static void insert(ObjectIndex*& first, SubscriptionPool& pool,
                                       SubscriptionId id) noexcept {
    for (ObjectIndex* index = first; index != nullptr; index = index->next_) {
      if (id >= index->capacity_) return drop_all(first, pool.memory());
      index->link(id, pool[id]);
    }
  }

  static void erase(ObjectIndex* first, SubscriptionId id, const Subscription& record) noexcept {
    for (ObjectIndex* index = first; index != nullptr; index = index->next_) {
      const Links own = index->links()[id];
      index->links()[own.next].previous = own.previous;
      (own.previous != 0 ? index->links()[own.previous].next : index->bucket_of(record)) = own.next;
    }
  }

  /// `in` is null unless the index is by list.
  Match find(SubscriptionPool& pool, const void* object, const ListAddress* in) noexcept {
    Match match = {0, 0};
    for (SubscriptionId id = bucket(object, in != nullptr ? *in : ListAddress());
         id != 0 && match.count < 2; id = links()[id].next) {
      match.note(id, pool[id].is_method_of(object, in));
    }
    return match;
  }

 private:
  /// One per id. That of id 0 takes the writes at a chain's end.
  struct Links {
    SubscriptionId previous;
    SubscriptionId next;
  };

  ObjectIndex(std::uint32_t capacity, bool by_list) noexcept
      : capacity_(capacity), by_list_(by_list) {}

  static std::size_t bytes_for(std::uint32_t capacity) noexcept {
    return sizeof(ObjectIndex) + capacity * (sizeof(Links) + sizeof(SubscriptionId));
  }

  EVENTSYS_NOINLINE static ObjectIndex* build(SubscriptionPool& pool, bool by_list) noexcept {
    const std::uint32_t capacity = pool.id_limit() + pool.id_limit() / 4;
    void* const block = try_allocate(pool.memory(), bytes_for(capacity));
    if (block == nullptr) return nullptr;
    ObjectIndex* const index = ::new (block) ObjectIndex(capacity, by_list);
    std::memset(index->buckets(), 0, capacity * sizeof(SubscriptionId));
    for (SubscriptionId id = pool.next_live(0); id != 0; id = pool.next_live(id)) {
      if (pool[id].is_method()) index->link(id, pool[id]);
    }
    return index;
  }

  Links* links() noexcept { return reinterpret_cast<Links*>(this + 1); }
  SubscriptionId* buckets() noexcept {
    return reinterpret_cast<SubscriptionId*>(links() + capacity_);
  }

  SubscriptionId& bucket(const void* object, const ListAddress& in) noexcept {
    const std::uint64_t list = (in.key.value() << 20 ^ in.key.value() >> 44) + in.channel;
    const std::uint64_t hash =
        scatter(reinterpret_cast<std::uintptr_t>(object) + list * 0xD6E8FEB86659FD93ULL);
    return buckets()[hash * capacity_ >> 32];
  }
  SubscriptionId& bucket_of(const Subscription& record) noexcept {
    return bucket(record.handler.object, by_list_ ? record.address() : ListAddress());
  }

  void link(SubscriptionId id, const Subscription& record) noexcept {
    SubscriptionId& first = bucket_of(record);
    links()[id] = Links{0, first};
    links()[first].previous = id;
    first = id;
  }

  ObjectIndex* next_ = nullptr;
  const std::uint32_t capacity_;
  const bool by_list_;
};

}  // namespace detail
}  // namespace ev
