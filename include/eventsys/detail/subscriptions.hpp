// Adding, finding and removing subscriptions. Observers and retention are subscriptions too, on
// lists of their own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core.hpp"

namespace ev {
namespace detail {

/// A handler with its type erased. If it has a box, it owns one hold on it.
struct Handler {
  Thunk thunk;
  Closure closure;
  Home home;
  bool is_method;

  Box* box() const noexcept {
    return home == Home::box ? static_cast<Box*>(closure.pointer()) : nullptr;
  }
};

inline bool is_listener(const Node& node) noexcept {
  const Channel* channel = node.list->channel();
  return channel != nullptr && node.list != &channel->retention;
}

inline SubscriptionInfo describe(const Node& node, NodeId id) noexcept {
  return SubscriptionInfo{(std::uint64_t{node.generation} << 32) | id,
                          node.list->channel()->info(),
                          node.list->key(),
                          SourceLocation{node.file, static_cast<int>(node.traits.line)},
                          node.level,
                          node.traits.is_once != 0,
                          node.traits.is_method ? node.closure.pointer() : nullptr};
}

EVENTSYS_NOINLINE inline void drop_shortcut(Core& core, ListenerList& list) noexcept {
  list.has_shortcut = false;
  if (list.key().has_value()) {
    list.channel()->keyed.entry(list.key().value()).only = Slot();
  } else {
    list.channel()->shortcut = core.by_id.entry(list.channel()->id).shortcut = Shortcut();
  }
}

EVENTSYS_INLINE void prepare_to_change(Core& core, ListenerList& list) noexcept {
  core.leave_fast_path();
  if (list.has_shortcut) drop_shortcut(core, list);
}

/// Adds a subscription, or throws and changes nothing. It takes its own hold on the handler's box.
EVENTSYS_INLINE NodeId add(Core& core, ListenerList& list, const Handler& handler,
                           OptionBits options, SourceLocation where) {
  prepare_to_change(core, list);
  core.weak();
  core.nodes.reserve();
  if (handler.is_method) core.objects.reserve();
  const std::uint32_t position = EVENTSYS_LIKELY(list.can_append(options.level))
                                     ? list.append(options.level)
                                     : list.make_place(core.nodes, options.level);

  NodeId id = no_node;
  Node& node = core.nodes.take(id);
  const bool once = (options.flags & is_once) != 0;
  node.closure = handler.closure;
  node.list = &list;
  node.file = where.file;
  node.traits = NodeTraits{static_cast<unsigned>(handler.home) & 3U, handler.is_method, once,
                           static_cast<std::uint32_t>(where.line) & 0xFFFFFFFU};
  node.level = options.level;
  node.position = position;
  Slot slot = slot_for(node, handler.thunk);
  if (once) {
    slot.thunk = nullptr;
    slot.parked = handler.thunk;
  }
  list.put(position, id, slot);
  if (handler.is_method) core.objects.insert(id, node);
  if (Box* box = handler.box()) ++box->holders;
  return id;
}

EVENTSYS_NOINLINE inline ListenerList& open_list(Channel& channel, EventKey key) {
  if (ListenerList* list = channel.list_at(key)) return *list;
  channel.keyed.reserve(channel.keyed.size() + 1);
  auto* list = new ListenerList(&channel, key);
  channel.keyed.insert(key.value(), list);
  return *list;
}

/// Adds a subscription that is never called, and only holds `pointer`.
EVENTSYS_NOINLINE inline NodeId add_holder(Core& core, ListenerList& list, void* pointer, Home home,
                                           int level = 0) {
  const Thunk shows_it_live = [](Slot* slot, const void*, std::uintptr_t) { return slot + 1; };
  Handler handler = {shows_it_live, {}, home, false};
  handler.closure.set_pointer(pointer);
  return add(core, list, handler, OptionBits{level, 0}, SourceLocation{"", 0});
}

inline void note_observers_changed(Core& core) noexcept {
  core.update_gate();
  core.queue.allow(0);
  core.self.anchor()->observed.store(core.is_observed(), std::memory_order_relaxed);
}

/// What an observer needs. It serves as a priority, so the first observer needs the most.
enum class Interest { raises = -1, handlers_too = 0 };

inline bool watches_handlers(const Core& core, const Span& watchers) noexcept {
  const NodeId first = watchers.ids[0];
  return first == no_node || core.nodes[first].level == static_cast<int>(Interest::handlers_too);
}

inline NodeId add_observer(Core& core, Observer& observer, Interest interest) {
  const NodeId id =
      add_holder(core, core.observers, &observer, Home::slot, static_cast<int>(interest));
  note_observers_changed(core);
  return id;
}

inline NodeId add_retention(Core& core, Channel& channel, Retained& retained) {
  const NodeId id = add_holder(core, channel.retention, static_cast<Box*>(&retained), Home::box);
  channel.retained = &retained;
  prepare_to_change(core, channel.unkeyed);
  channel.keyed.for_each([&core](ListenerList& list) { prepare_to_change(core, list); });
  return id;
}

/// Tells the observers of a listener that has come or is about to go.
EVENTSYS_NOINLINE inline void announce_listener(Core& core, NodeId id, bool subscribed) noexcept {
  const SubscriptionInfo info = describe(core.nodes[id], id);
  notify(core, [&](Observer& observer) {
    subscribed ? observer.on_subscribe(info) : observer.on_unsubscribe(info);
  });
}

EVENTSYS_NOINLINE inline void note_list_emptied(Core& core, ListenerList& list) noexcept {
  Channel* channel = list.channel();
  if (channel == nullptr) {
    note_observers_changed(core);
  } else if (&list == &channel->retention) {
    channel->retained = nullptr;
  } else {
    drop_if_unused(list);
  }
}

/// Ends a live subscription, all but its hold on a box.
EVENTSYS_INLINE void unlink(Core& core, NodeId id, Node& node) noexcept {
  ListenerList& list = *node.list;
  prepare_to_change(core, list);
  if (EVENTSYS_UNLIKELY(core.is_observed()) && is_listener(node))
    announce_listener(core, id, false);
  if (node.traits.is_method) core.objects.erase(node);
  node.generation = 0;
  list.erase(core.nodes, id, node);
  if (list.live() == 0) note_list_emptied(core, list);
}

/// Ends a live subscription. The destructors of its captures run last, and may do anything.
EVENTSYS_NOINLINE inline void remove(Core& core, NodeId id) noexcept {
  Node& node = core.nodes[id];
  Box* box = node.box();
  unlink(core, id, node);
  release(box);
}

EVENTSYS_NOINLINE inline std::size_t remove_listed_methods(Core& core, ListenerList* list,
                                                           const void* object) noexcept {
  core.leave_fast_path();
  const Walk walk(core, list);
  std::size_t count = 0;
  for (std::ptrdiff_t at = 0; at < walk.span().end - walk.span().begin; ++at) {
    const NodeId id = walk.span().ids[at];
    if (id == no_node || !core.nodes[id].is_method_of(object)) continue;
    remove(core, id);
    ++count;
  }
  return count;
}

/// Ends `object`'s method subscriptions to one event at one key, or all of them if `type` is null.
EVENTSYS_NOINLINE inline std::size_t remove_methods(Core& core, EventType* type, EventKey key,
                                                    const void* object) {
  EVENTSYS_CHECK_THREAD(core, 0);
  ListenerList* list = nullptr;
  if (type != nullptr) {
    Channel* channel = nullptr;
    if (!find_channel(core, *type, channel) || channel == nullptr) return 0;
    list = channel->list_at(key);
    if (list == nullptr) return 0;
  }
  // Either the object's chain or the list may be long, so the search turns to the shorter.
  std::size_t count = 0;
  std::size_t steps = 0;
  for (NodeId id = core.objects.chain(object); id != no_node;) {
    if (list != nullptr && ++steps > list->live() + 8) {
      return count + remove_listed_methods(core, list, object);
    }
    Node& node = core.nodes[id];
    const NodeId next = node.next;
    if (node.closure.pointer() == object && (list == nullptr || node.list == list)) {
      const bool empties_list = list != nullptr && list->live() == 1;
      unlink(core, id, node);
      ++count;
      if (empties_list) break;
    }
    id = next;
  }
  return count;
}

/// Points a method subscription at its object's new address, `distance` bytes on.
inline void move_object(Core& core, NodeId id, std::uintptr_t distance) noexcept {
  Node& node = core.nodes[id];
  prepare_to_change(core, *node.list);
  core.objects.erase(node);
  const std::uintptr_t moved = reinterpret_cast<std::uintptr_t>(node.closure.pointer()) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not span two objects.
  node.closure.set_pointer(reinterpret_cast<void*>(moved));
  core.objects.insert(id, node);
  Slot& slot = node.list->begin()[node.position];
  if (!node.traits.is_once) slot = slot_for(node, slot.thunk);
}

/// Ends every subscription that `chosen` accepts.
template <class Predicate>
void remove_all(Core& core, Predicate chosen) noexcept {
  core.nodes.for_each([&](NodeId id, const Node& node) {
    if (chosen(node)) remove(core, id);
  });
}

}  // namespace detail
}  // namespace ev
