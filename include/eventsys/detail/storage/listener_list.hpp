// The listeners of one event at one key.
#pragma once

#include <cstdint>

#include "slot_array.hpp"

namespace ev {
namespace detail {

/// A lone listener lies in the list itself, and needs no allocation. More lie in a SlotArray. The
/// list can be copied as bytes, so it may lie in a table.
class ListenerList {
 public:
  ListenerList() noexcept { lone_.tag = Slot::blank; }

  /// The slot in the list itself. It `needs_lookup` unless the list is one listener that can simply
  /// be called.
  EVENTSYS_INLINE const Slot& lone() const noexcept { return lone_; }
  EVENTSYS_INLINE bool empty() const noexcept { return lone_.is_blank(); }
  EVENTSYS_INLINE bool has_array() const noexcept { return lone_.tag == array_tag; }
  EVENTSYS_INLINE SlotArray& array() const noexcept { return *lone_.load<SlotArray*>(); }

  std::uint32_t size() const noexcept { return has_array() ? array().live() : !empty(); }

  EVENTSYS_INLINE Slot& slot_of(const Subscription& subscription) noexcept {
    return subscription.position == Subscription::lone ? lone_
                                                       : array().begin()[subscription.position];
  }

  /// One of the listeners. The list must not be empty.
  PoolId any() const noexcept {
    return has_array() ? skip_blanks(array().begin(), array().end())->id() : lone_.id();
  }

  /// Calls `visit` with each listener's slot, in any order. It must not change the list.
  template <class Visit>
  EVENTSYS_INLINE void for_each(Visit visit) const {
    if (!has_array()) return empty() ? void() : visit(lone_);
    const Slot* const end = array().end();
    for (Slot* slot = array().begin(); (slot = skip_blanks(slot, end)) < end; ++slot) visit(*slot);
  }

  EVENTSYS_INLINE bool has_room(int priority) const noexcept {
    return has_array() ? array().can_append(priority) : empty();
  }
  /// Makes sure that a listener can be added.
  EVENTSYS_INLINE void reserve(SubscriptionPool& pool, int priority) {
    if (!has_room(priority)) make_room(pool);
  }

  /// For an empty list. The tag of `handler` has the `lookup_bit` or is 0, here and below.
  EVENTSYS_INLINE void set_lone(PoolId id, Subscription& subscription,
                                const Slot& handler) noexcept {
    subscription.position = Subscription::lone;
    fill(lone_, handler.thunk, id, handler);
  }

  /// For a list that has an array with room.
  EVENTSYS_INLINE void append(PoolId id, Subscription& subscription, const Slot& handler,
                              Thunk run_thunk) noexcept {
    const bool joins_run = !handler.needs_lookup() && array().ends_in_run(handler.thunk, run_thunk);
    fill(array().append(subscription), joins_run ? run_thunk : handler.thunk, id, handler);
  }

  /// Returns whether others are left.
  EVENTSYS_INLINE bool erase(SubscriptionPool& pool, std::uint32_t position) noexcept {
    const bool had_array = position != Subscription::lone;
    if (had_array && EVENTSYS_LIKELY(array().erase(position) != 0)) return true;
    lone_.thunk = nullptr;
    lone_.tag = Slot::blank;
    if (had_array) array().abandon(pool);
    return false;
  }

  void shrink_to_fit(SubscriptionPool& pool) noexcept;

 private:
  enum : std::uint32_t { array_tag = 0xFFFFFFFF };  // `lookup_bit`, and an id that none has.

  EVENTSYS_INLINE static void fill(Slot& slot, Thunk thunk, PoolId id,
                                   const Slot& handler) noexcept {
    // In these pieces they were stored a moment ago. A wider load would wait for them.
    slot.thunk = thunk;
    slot.set_object(handler.object());
    std::memcpy(slot.handler + sizeof(void*), handler.method(),
                sizeof handler.handler - sizeof(void*));
    slot.tag = handler.tag | id;
  }

  void make_room(SubscriptionPool& pool);
  static SlotArray& new_array(SubscriptionPool& pool, std::uint32_t capacity, int priority);

  void move_to(SlotArray& next, SubscriptionPool& pool) noexcept {
    array().compact_into(next, pool);
    array().abandon(pool);
    set_array(next);
  }

  void set_array(SlotArray& next) noexcept {
    lone_.thunk = nullptr;
    lone_.store(&next);
    lone_.tag = array_tag;
  }

  Slot lone_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "listener_list.ipp"
#endif
