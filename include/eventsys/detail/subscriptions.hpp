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

/// For subscriptions that are never called, and only hold `pointer`.
inline Handler holder_of(void* pointer, Home home) noexcept {
  Handler handler = {nullptr, {}, home, false};
  handler.closure.set_pointer(pointer);
  return handler;
}

inline bool is_listener(const Node& node) noexcept {
  const Channel* channel = node.list->channel();
  return channel != nullptr && node.list != &channel->retention;
}

inline SubscriptionInfo describe(const Node& node, NodeId id) noexcept {
  return SubscriptionInfo{(std::uint64_t{node.generation} << 32) | id,
                          node.list->channel()->info(),
                          node.list->key(),
                          SourceLocation{node.file, static_cast<int>(node.line)},
                          node.level,
                          node.is_once != 0,
                          node.is_method ? node.closure.pointer() : nullptr};
}

/// Adds a subscription, or throws and changes nothing. It takes its own hold on the handler's box.
EVENTSYS_NOINLINE inline NodeId add(Core& core, ListenerList& list, const Handler& handler,
                                    OptionBits options, SourceLocation where) {
  core.leave_fast_path();
  core.weak();
  core.nodes.reserve();
  if (handler.is_method) core.objects.reserve();
  list.reserve(core.nodes, options.level);

  const NodeId id = core.nodes.take();
  Node& node = core.nodes[id];
  node.closure = handler.closure;
  node.file = where.file;
  node.line = static_cast<std::uint32_t>(where.line) & 0xFFFFFFFU;
  node.home = static_cast<unsigned>(handler.home) & 3U;
  node.is_method = handler.is_method;
  node.is_once = (options.flags & is_once) != 0;
  node.level = options.level;
  list.insert(core.nodes, id, handler.thunk);
  if (handler.is_method) core.objects.insert(id);
  if (Box* box = handler.box()) ++box->holders;
  return id;
}

inline NodeId add_listener(Core& core, Channel& channel, EventKey key, const Handler& handler,
                           OptionBits options, SourceLocation where) {
  ListenerList* list = channel.list_at(key);
  if (list == nullptr) {
    channel.keyed.reserve(channel.keyed.size() + 1);
    list = new ListenerList(&channel, key);
    channel.keyed.insert(key.value(), list);
  }
  auto undo = finally([list] { drop_if_unused(*list); });
  const NodeId id = add(core, *list, handler, options, where);
  undo.dismiss();
  return id;
}

inline void note_observers_changed(Core& core) noexcept {
  core.update_gate();
  core.queue.allow(0);
  core.self.anchor()->observed.store(core.is_observed(), std::memory_order_relaxed);
}

inline NodeId add_observer(Core& core, Observer& observer) {
  const NodeId id = add(core, core.observers, holder_of(&observer, Home::slot), OptionBits{0, 0},
                        SourceLocation{"", 0});
  note_observers_changed(core);
  return id;
}

inline NodeId add_retention(Core& core, Channel& channel, Retained& retained) {
  const NodeId id = add(core, channel.retention, holder_of(static_cast<Box*>(&retained), Home::box),
                        OptionBits{0, 0}, SourceLocation{"", 0});
  channel.retained = &retained;
  core.direct.erase(channel.id);
  return id;
}

/// Ends a live subscription. The destructors of its captures run last, and may do anything.
EVENTSYS_NOINLINE inline void remove(Core& core, NodeId id) noexcept {
  core.leave_fast_path();
  Node& node = core.nodes[id];
  if (EVENTSYS_UNLIKELY(core.is_observed()) && is_listener(node)) {
    const SubscriptionInfo info = describe(node, id);
    notify(core, [&info](Observer& observer) { observer.on_unsubscribe(info); });
  }
  ListenerList& list = *node.list;
  Channel* channel = list.channel();
  Box* box = node.box();
  if (node.is_method) {
    core.objects.erase(node);
    core.objects.shrink_if_sparse();
  }
  node.generation = 0;
  list.erase(core.nodes, id, node);

  if (channel == nullptr) {
    note_observers_changed(core);
  } else if (&list == &channel->retention) {
    channel->retained = nullptr;
    core.direct.insert(channel->id, channel);
  } else {
    drop_if_unused(list);
  }
  release(box);
}

/// A method subscription of `object` in `list`, or in any list if that is null.
inline NodeId find_method(const Core& core, const ListenerList* list, const void* object) noexcept {
  const auto matches = [&](NodeId id) {
    const Node& node = core.nodes[id];
    return node.is_method && node.closure.pointer() == object &&
           (list == nullptr || node.list == list);
  };
  // Either the object's chain or the list may be long, so both are searched in step.
  std::ptrdiff_t at = 0;
  for (NodeId id = core.objects.chain(object); id != no_node; id = core.nodes[id].next) {
    if (matches(id)) return id;
    if (list == nullptr) continue;
    const Span span = list->span();
    if (at == span.end - span.begin) break;
    const NodeId listed = span.ids[at++];
    if (listed != no_node && matches(listed)) return listed;
  }
  return no_node;
}

/// Ends `object`'s method subscriptions to one event at one key, or all of them if `type` is null.
EVENTSYS_NOINLINE inline std::size_t remove_methods(Core& core, EventType* type, EventKey key,
                                                    const void* object) {
  EVENTSYS_CHECK_THREAD(core, 0);
  Channel* channel = nullptr;
  if (type != nullptr && (!find_channel(core, *type, channel) || channel == nullptr)) return 0;
  for (std::size_t count = 0;; ++count) {
    const ListenerList* list = channel != nullptr ? channel->list_at(key) : nullptr;
    if (channel != nullptr && list == nullptr) return count;
    const NodeId id = find_method(core, list, object);
    if (id == no_node) return count;
    remove(core, id);
  }
}

/// Points a method subscription at its object's new address, `distance` bytes on.
inline void move_object(Core& core, NodeId id, std::uintptr_t distance) noexcept {
  Node& node = core.nodes[id];
  core.objects.erase(node);
  const std::uintptr_t moved = reinterpret_cast<std::uintptr_t>(node.closure.pointer()) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not span two objects.
  node.closure.set_pointer(reinterpret_cast<void*>(moved));
  core.objects.insert(id);
  Slot& slot = node.list->begin()[node.position];
  if (!node.is_once) slot = slot_for(node, slot.thunk);
}

/// Ends every subscription that `chosen` accepts.
template <class Predicate>
void remove_all(Core& core, Predicate chosen) noexcept {
  for (NodeId id = 0; id < core.nodes.id_limit(); ++id) {
    const Node* node = core.nodes.live(id);
    if (node != nullptr && chosen(*node)) remove(core, id);
  }
}

}  // namespace detail
}  // namespace ev
