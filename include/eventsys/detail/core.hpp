// The state of a bus. It lives on the heap, so that a handler can destroy the Bus during a raise.
// subscriptions.hpp, dispatch.hpp and posting.hpp lead to what is done with it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include "../error.hpp"
#include "../observer.hpp"
#include "event_type.hpp"
#include "latest.hpp"
#include "listener_list.hpp"
#include "object_index.hpp"

namespace ev {
namespace detail {

struct Core;

/// All that outlives a bus: handles learn from it that the bus is gone.
struct Anchor : Pinned {
  explicit Anchor(Core* bus_core) noexcept : core(bus_core) {}
  Core* core;
  std::atomic<std::size_t> holders{1};
  std::atomic<bool> observed{false};  // For senders on other threads.
};

/// A reference to a bus that does not keep it alive.
class WeakCore {
 public:
  WeakCore() = default;
  explicit WeakCore(Core* core) : anchor_(new Anchor(core)) {}

  /// Null once the bus is gone.
  Core* get() const noexcept { return anchor() != nullptr ? anchor_->core : nullptr; }
  Anchor* anchor() const noexcept { return anchor_.get(); }

 private:
  Shared<Anchor> anchor_;
};

/// The last delivered value of an event.
struct Retained : Box {
  void (*store)(Retained& self, const void* payload) = nullptr;
  void (*deliver)(Retained& self, Core& core, const Channel& channel, NodeId listener) = nullptr;
  bool has_value = false;
  EventKey key;
};

// A shortcut to a list spares a raise a dependent load or a cache miss. A raise that finds none
// leaves one, if the list starts with a thunk and the event is not retained. A change to the list
// takes it away.

/// To an event's unkeyed list. The alignment makes an entry's size a power of two everywhere.
struct Shortcut {
  alignas(8) Slot* begin;  // Null if there is none.
  alignas(8) Slot* end;
};

struct EventEntry : TableEntry<Channel> {
  Shortcut shortcut;
};

struct KeyEntry : TableEntry<ListenerList> {
  Slot only;  // The shortcut, if it has a thunk: a copy of the key's one listener.
};

/// Everything that a bus knows of one event. Nothing in it points into the module that made it.
struct Channel : Pinned {
  Channel(std::uint64_t event_id, std::string event_name)
      : id(event_id), name(std::move(event_name)) {}
  ~Channel() {
    keyed.for_each([](ListenerList& list) { delete &list; });
  }

  EventInfo info() const noexcept { return EventInfo{id, name.c_str()}; }

  ListenerList* list_at(EventKey key) noexcept {
    return key.has_value() ? keyed.find(key.value()) : &unkeyed;
  }

  Shortcut shortcut = {};  // The same as in its entry, for posts.
  ListenerList unkeyed{this, EventKey()};
  Table<ListenerList, false, KeyEntry> keyed;
  Retained* retained = nullptr;
  ListenerList retention{this, EventKey()};  // Holds the subscription that owns `retained`.
  LatestByKey latest;
  std::uint64_t id;
  std::string name;
};

/// A raise under way.
struct Frame {
  const Frame* outer;
  const Channel* channel;
  EventKey key;
  std::size_t depth;
};

struct Core : Pinned {
  EVENTSYS_NOINLINE Core() noexcept {}
  EVENTSYS_COLD ~Core() {
    by_name.for_each([](Channel& channel) { delete &channel; });
  }

  /// The one word that the fast path reads and writes. Null: idle and unobserved, so a raise may
  /// take the fast path. `&slow_lane`: it may not. Anything else: a fast raise is under way, has no
  /// frame, and will end at this slot.
  Slot* gate = nullptr;
  Table<Channel, true, EventEntry> by_id;
  Table<Channel> by_name;  // Finds an event whose signature differs between modules.

  Queue queue;
  LatestOrder latest;
  std::size_t queue_limit = std::size_t{256} << 20;
  std::size_t queue_locks = 0;  // Drains, and payloads under construction.
  std::uint64_t last_post = 0;

  NodePool nodes;
  ObjectIndex objects{nodes};
  ListenerList observers{nullptr, EventKey()};

  const Frame* innermost = nullptr;
  std::size_t nesting_limit = 256;
  std::size_t imported_depth = 0;  // Of the raise under way that came from another bus, or 0.
  Frame fast_frame = {};           // These three describe a fast raise once it has been disturbed.
  Span fast_span = {};
  ListenerList* fast_list = nullptr;
  Slot slow_lane = {};

  /// Replaces the calling order within a span; tests use it to shuffle.
  bool (*reorder)(void* context, Core& core, const Span& span, const Span& watchers,
                  const void* payload) = nullptr;
  void* reorder_context = nullptr;

  ErrorHandler error_handler;
  WeakCore self;            // Made on first use.
  std::size_t holders = 1;  // The Bus, and each call under way that runs users' code.
  bool closed = false;      // The Bus is gone.
  std::atomic<std::uintptr_t> thread_inside{0};

  bool is_observed() const noexcept { return observers.live() != 0; }
  std::size_t depth() const noexcept { return innermost != nullptr ? innermost->depth : 0; }

  /// Gives a fast raise under way its frame. Whatever changes or inspects the bus calls this first.
  void leave_fast_path() noexcept {
    if (gate != nullptr && gate != &slow_lane) build_fast_frame();
  }

  /// Not for use during a fast raise.
  void update_gate() noexcept {
    gate = innermost != nullptr || is_observed() || closed ? &slow_lane : nullptr;
  }

  EVENTSYS_INLINE const WeakCore& weak() {
    if (EVENTSYS_UNLIKELY(self.anchor() == nullptr)) make_anchor();
    return self;
  }

 private:
  EVENTSYS_COLD void make_anchor() { self = WeakCore(this); }

  EVENTSYS_NOINLINE void build_fast_frame() noexcept {
    fast_list = static_cast<ListenerList*>(gate->pointer);
    fast_span = fast_list->begin_walk();
    fast_frame = Frame{nullptr, fast_list->channel(), fast_list->key(), 1};
    innermost = &fast_frame;
    gate = &slow_lane;
    ++holders;
  }
};

EVENTSYS_COLD inline void destroy(Core& core) noexcept { delete &core; }

inline void release(Core& core) noexcept {
  if (--core.holders == 0) destroy(core);
}

/// Keeps the state alive across users' code, which may destroy the Bus.
class Hold : Pinned {
 public:
  explicit Hold(Core& core) noexcept : core_(core) { ++core.holders; }
  ~Hold() { release(core_); }

 private:
  Core& core_;
};

/// Sends an error to the bus's handler, which may destroy the bus. `core` may be null.
EVENTSYS_COLD inline void report(const Core* core, const std::string& message) {
  const Error error(message);
  if (core == nullptr || !core->error_handler) fail(error);
  const ErrorHandler handler = core->error_handler;  // It may replace itself.
  handler(error);
}

/// The same from pieces, which is much less to compile than a sum of strings.
EVENTSYS_COLD inline void report_joined(const Core* core,
                                        std::initializer_list<const char*> pieces) {
  std::string message;
  for (const char* piece : pieces) message.append(piece);
  report(core, message);
}

/// Notices a second thread inside the bus.
class ThreadCheck : Pinned {
 public:
  explicit ThreadCheck(Core& core) {
    const std::uintptr_t self = thread_token();
    std::uintptr_t inside = 0;
    if (core.thread_inside.compare_exchange_strong(inside, self, std::memory_order_acquire)) {
      entered_ = &core;
      ++core.holders;
    } else if (inside != self) {
      failed_ = true;
      report(&core,
             "two threads are inside one bus at once. Send events from other threads through an "
             "ev::Mailbox.");
    }
  }
  ~ThreadCheck() {
    if (entered_ == nullptr) return;
    if (--entered_->holders == 0) {
      destroy(*entered_);
    } else {
      entered_->thread_inside.store(0, std::memory_order_release);
    }
  }
  bool failed() const noexcept { return failed_; }

 private:
  Core* entered_ = nullptr;
  bool failed_ = false;
};

#ifdef NDEBUG
#define EVENTSYS_CHECK_THREAD(core, result) static_cast<void>(0)
#else
#define EVENTSYS_CHECK_THREAD(core, result)           \
  const ::ev::detail::ThreadCheck thread_check(core); \
  if (thread_check.failed()) return result
#endif

EVENTSYS_COLD inline bool report_clash(const Core& core, const Channel& channel) {
  report_joined(&core, {channel.name.c_str(),
                        " has another size or signature in another module. Build every module "
                        "against the same declaration."});
  return false;
}

EVENTSYS_NOINLINE inline Channel* find_by_name(const Core& core, EventType& type) noexcept {
  identify(type);
  return core.by_name.find(type.name_id);
}

/// Vacant if the bus has not met the event, or this module has not identified it.
EVENTSYS_INLINE EventEntry& entry_of(const Core& core, const EventType& type) noexcept {
  return core.by_id.entry(type.id.load(std::memory_order_relaxed));
}

/// Looks up an event's channel, if the bus has one. False after reporting that the name is taken.
EVENTSYS_INLINE bool find_channel(const Core& core, EventType& type, Channel*& channel) {
  channel = entry_of(core, type).value;
  if (EVENTSYS_LIKELY(channel != nullptr)) return true;
  channel = find_by_name(core, type);
  return channel == nullptr || channel->id == type.id.load(std::memory_order_relaxed) ||
         report_clash(core, *channel);
}

EVENTSYS_COLD inline Channel* add_channel(Core& core, EventType& type) {
  core.by_name.reserve(core.by_name.size() + 1);
  core.by_id.reserve(core.by_name.size() + 1);
  auto* channel = new Channel(identify(type), name_of(type));
  core.by_name.insert(type.name_id, channel);
  core.by_id.insert(channel->id, channel);
  return channel;
}

/// The event's channel, made if need be. Null after reporting an error.
EVENTSYS_INLINE Channel* open_channel(Core& core, EventType& type) {
  Channel* channel = nullptr;
  if (!find_channel(core, type, channel)) return nullptr;
  return channel != nullptr ? channel : add_channel(core, type);
}

/// A key's list goes with its last listener.
EVENTSYS_NOINLINE inline void drop_if_unused(ListenerList& list) noexcept {
  if (list.live() != 0 || list.is_walked() || !list.key().has_value()) return;
  auto& keyed = list.channel()->keyed;
  keyed.erase(list.key().value());
  keyed.shrink_if_sparse();
  delete &list;
}

/// Keeps the listeners that a list has now in place. `list` may be null.
class Walk : Pinned {
 public:
  Walk(Core& core, ListenerList* list) noexcept
      : core_(core),
        list_(list != nullptr && list->live() != 0 ? list : nullptr),
        span_(list_ != nullptr ? list_->begin_walk() : Span{nullptr, nullptr, nullptr}) {}
  ~Walk() {
    if (list_ == nullptr) return;
    list_->end_walk(core_.nodes);
    if (list_->live() == 0) drop_if_unused(*list_);
  }
  const Span& span() const noexcept { return span_; }

 private:
  Core& core_;
  ListenerList* list_;
  Span span_;
};

/// Whether a slot that has no thunk is live all the same, as in an array that its list has left.
EVENTSYS_NOINLINE inline bool is_live(const Core& core, const Span& span,
                                      const Slot* slot) noexcept {
  const NodeId id = span.ids[slot - span.begin];
  return id != no_node && core.nodes[id].generation != 0;
}

/// Calls `tell` with each observer in `watchers` that is still attached.
template <class Tell>
EVENTSYS_INLINE void notify(const Core& core, const Span& watchers, Tell tell) noexcept {
  for (const Slot *slot = watchers.begin, *end = watchers.end; slot != end; ++slot) {
    if (EVENTSYS_LIKELY(slot->thunk != nullptr) || is_live(core, watchers, slot)) {
      tell(*static_cast<Observer*>(slot->pointer));
    }
  }
}

template <class Tell>
void notify(Core& core, Tell tell) noexcept {
  const Walk watchers(core, &core.observers);
  notify(core, watchers.span(), tell);
}

}  // namespace detail
}  // namespace ev
