// The last value of an event, and its delivery to latecomers.
#pragma once

#include <cstddef>
#include <type_traits>

#include "sending.hpp"

namespace ev {
namespace detail {

/// Calls one listener with a retained value.
inline void deliver_retained(Core& core, const Channel& channel, NodeId id, EventKey key,
                             const void* payload) {
  const ShutGate gate(core);
  const FrameLink frame(core, channel, key);
  const Walk walk(core, core.nodes[id].list);
  const auto position = static_cast<std::ptrdiff_t>(core.nodes[id].position);
  const RaiseInfo info = {channel.info(), key, Route::retained, 0, nullptr, payload};
  WatchedRaise raise(core, info);
  raise.end(call_watched(core, walk.span(), position, raise.watchers(), payload));
}

template <class E>
class RetainedValue : public Retained {
 public:
  RetainedValue() {
    store = &store_copy;
    deliver = &deliver_copy;
  }
  ~RetainedValue() {
    if (has_value) destroy_stored<Stored>(rooms_[current_].bytes);
  }

 private:
  using Stored = typename Form<E>::Stored;
  struct Room {
    alignas(Stored) unsigned char bytes[sizeof(Stored)];
  };

  static void copy(const void* payload, Room& room) {
    const StoreCopy<E> store_in_room = {room.bytes};
    Form<E>::call(store_in_room, *static_cast<const typename Form<E>::View*>(payload));
  }

  static void store_copy(Retained& base, const void* payload) {
    auto& self = static_cast<RetainedValue&>(base);
    const unsigned old = self.current_;
    const bool had_value = self.has_value;
    copy(payload, self.rooms_[1 - old]);
    self.current_ = 1 - old;
    self.has_value = true;
    if (had_value) destroy_stored<Stored>(self.rooms_[old].bytes);
  }

  // The listener gets a copy, since it may raise the event again.
  static void deliver_copy(Retained& base, Core& core, const Channel& channel, NodeId id) {
    auto& self = static_cast<RetainedValue&>(base);
    const Hold hold_core(core);
    const BoxHold hold_value(&self);
    const std::uint32_t generation = core.nodes[id].generation;
    auto* lent = ::new (allocate_aligned(sizeof(Room), alignof(Room))) Room;
    const auto free_room = finally([lent] { free_aligned(lent); });
    copy(self.rooms_[self.current_].bytes, *lent);
    const auto destroy_copy = finally([lent] { destroy_stored<Stored>(lent->bytes); });
    // The copy constructor may have used the bus.
    if (core.nodes.holds(id, generation))
      deliver_retained(core, channel, id, self.key, lent->bytes);
  }

  Room rooms_[2];  // A copy that throws leaves the old value whole.
  unsigned current_ = 0;
};

template <class Value>
Retained* new_retained() {
  return new_box<Value>();
}

}  // namespace detail
}  // namespace ev
