// The bodies for object_index.hpp.
#pragma once

#include <cstring>
#include <new>

#include "object_index.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void ObjectIndex::add_to(ObjectIndex*& first,
                                                         SubscriptionPool& pool) {
  const std::uint32_t capacity = pool.id_limit() + pool.id_limit() / 4;
  first = ::new (allocate(pool.memory(), bytes_for(capacity))) ObjectIndex(capacity, first);
}

EVENTSYS_IMPL void ObjectIndex::drop_all(ObjectIndex*& first, Memory* memory) noexcept {
  while (ObjectIndex* index = first) {
    first = index->other;
    deallocate(memory, index, bytes_for(index->capacity_));
  }
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void ObjectIndex::erase(ObjectIndex* first, PoolId id) noexcept {
  for (ObjectIndex* index = first; index != nullptr; index = index->other) {
    if (index->by_ == IndexedBy::nothing_yet) continue;
    const std::uint32_t before = index->previous()[id];
    const std::uint32_t after = index->next()[id];
    index->next()[before] = after;
    index->previous()[after] = before;
  }
}

EVENTSYS_IMPL void ObjectIndex::reset(IndexedBy wanted) noexcept {
  by_ = wanted;
  std::memset(next() + capacity_, 0, capacity_ * sizeof(std::uint32_t));
}

}  // namespace detail
}  // namespace ev
