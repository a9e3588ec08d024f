// The bodies for by_object.hpp.
#pragma once

#include "by_object.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void reserve_index(EventSource& source) {
  const PoolId last = source.pool.id_limit() - 1;
  if (last < 256 || (source.indexes != nullptr && source.indexes->has_room_for(last))) return;
  ObjectIndex::add_to(source.indexes, source.pool);
  ObjectIndex::drop_all(source.indexes->other, source.pool.memory());
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void add_to_indexes(EventSource& source, PoolId id,
                                                    const Subscription& subscription,
                                                    void* object) noexcept {
  for (ObjectIndex** link = &source.indexes; *link != nullptr; link = &(*link)->other) {
    ObjectIndex& index = **link;
    if (!index.has_room_for(id)) return ObjectIndex::drop_all(*link, source.pool.memory());
    if (index.by() != IndexedBy::nothing_yet) index.insert(id, object, subscription.address());
  }
}

EVENTSYS_NOINLINE EVENTSYS_IMPL ObjectIndex* build_index(EventSource& source,
                                                         IndexedBy by) noexcept {
  if (source.indexes == nullptr || source.indexes->by() != IndexedBy::nothing_yet) {
    if_memory_allows([&source] { ObjectIndex::add_to(source.indexes, source.pool); });
  }
  // With no memory for a second index, the one by object alone serves every search.
  ObjectIndex* const index = source.indexes;
  if (index == nullptr || index->by() == IndexedBy::object) return index;
  index->reset(by);
  source.pool.for_each([&](PoolId id, const Subscription& subscription) {
    if (subscription.is_indexed())
      index->insert(id, slot_of(source, subscription).object(), subscription.address());
  });
  return index;
}

EVENTSYS_IMPL Match find_anywhere(EventSource& source, AnyMethodOf wanted) noexcept {
  const auto matches = [&](PoolId id) {
    const Subscription& subscription = source.pool[id];
    return subscription.is_method() && wanted(subscription, slot_of(source, subscription));
  };
  ObjectIndex* const index = open_index(source, IndexedBy::object);
  if (index != nullptr) return index->find(wanted.object, ListAddress(), matches);
  Match match = {0, 0};
  source.pool.for_each([&](PoolId id, const Subscription&) { match.note(id, matches(id)); });
  return match;
}

EVENTSYS_IMPL void move_object(EventSource& source, PoolId id, std::uintptr_t distance) noexcept {
  const Subscription& subscription = source.pool[id];
  Slot& slot = slot_of(source, subscription);
  ObjectIndex::erase(source.indexes, id);
  const std::uintptr_t moved = reinterpret_cast<std::uintptr_t>(slot.object()) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not span two objects.
  slot.set_object(reinterpret_cast<void*>(moved));
  add_to_indexes(source, id, subscription, slot.object());
}

}  // namespace detail
}  // namespace ev
