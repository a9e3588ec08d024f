// One subscription as its pool holds it: what handles and tools need, and a plain raise does not.
#pragma once

#include <cstdint>
#include <cstring>

#include "../../event.hpp"
#include "../support/array.hpp"
#include "dependents.hpp"
#include "slot.hpp"

namespace ev {
namespace detail {

/// Each subscription has its own, and later ones have higher.
enum class Serial : std::uint64_t { none = 0 };

constexpr std::uint64_t number(Serial serial) { return static_cast<std::uint64_t>(serial); }

/// Names one subscription of a source for ever, since no other has its serial. Empty if `id` is 0.
struct SubscriptionId {
  Serial serial;
  PoolId id;
};

/// For a listener, it tells what lies in the slot. The order makes each test below a range.
enum class SubscriptionKind : std::uint32_t {
  callable,          // A small one, as bytes.
  function,          // Its address, in place of an object.
  method,            // An object, and a member pointer.
  fixed_method,      // An object, and a member pointer that its thunk knows too.
  wrapped_indexed,   // An object or a function, and a Wrapper.
  wrapped_callable,  // A Wrapper.
  boxed,             // The box of any other callable.
  group,             // From here on they are in no list, and only need a Connection.
  retention,
  attachment,
  observer,
  unused
};

EVENTSYS_INLINE constexpr bool is_wrapped(SubscriptionKind kind) {
  return kind >= SubscriptionKind::wrapped_indexed && kind <= SubscriptionKind::wrapped_callable;
}

/// Whether it can be found by the object or function in its slot.
EVENTSYS_INLINE constexpr bool is_indexed(SubscriptionKind kind) {
  return kind >= SubscriptionKind::function && kind <= SubscriptionKind::wrapped_indexed;
}

EVENTSYS_INLINE constexpr bool has_box(SubscriptionKind kind) {
  return kind >= SubscriptionKind::wrapped_indexed && kind <= SubscriptionKind::attachment;
}

/// Something of an opt-in part's that a Connection ends.
struct Attachment : Box {
  const void* origin;              // An address in the module that it points into.
  const void* callable = nullptr;  // A user's that it calls, which may have captured a Listener.
  std::size_t callable_size = 0;
};

/// The box of a subscription that stands for several listeners.
struct ListenerGroup : Box {
  explicit ListenerGroup(Memory* from) noexcept : members(from) {}

  Array<SubscriptionId> members;  // Some may have ended.
};

/// Holds a handler of another kind, and decides whether to call it. From the outside in, a listener
/// may have a TaskRunner, one that the listeners of a group share, and weak ones (engine/weak.hpp).
struct Wrapper : Box {
  ~Wrapper() {
    if (has_box(kind)) release(inner.box());
  }

  /// Null unless `inner` is wrapped too.
  Wrapper* nested() const noexcept {
    return is_wrapped(kind) ? static_cast<Wrapper*>(inner.box()) : nullptr;
  }

  /// `inner`, to be called for the listener in `outer`, whose object follows a Listener's moves.
  Slot inner_for(const Slot& outer) const noexcept {
    Slot handler = inner;
    handler.tag = outer.id();
    if (is_indexed(kind)) handler.set_object(outer.object());
    return handler;
  }

  /// Whether this, or a Wrapper within it, will never call its handler again.
  bool is_expired() const noexcept {
    return is_spent(*this) || (nested() != nullptr && nested()->is_expired());
  }

  bool (*is_spent)(const Wrapper& self);
  SubscriptionKind kind = SubscriptionKind::callable;  // Of `inner`, once that is there.
  bool is_task_runner = false;
  bool is_weak = false;
  Slot inner;
  const char* method_name;
};

/// The outermost Wrapper of a handler that is a coroutine. A `once` expires in place of ending, so
/// that its owner can still cancel the task.
struct TaskRunner : Wrapper {
  Dependents tasks;
  std::size_t users = 0;  // Its calls under way, and the frames of its tasks.
  bool has_ended = false;
};

/// Which list a listener is in. A signal has only one, and all of this is zero.
struct ListAddress {
  std::uint32_t channel;
  EventKey key;
};

/// Which list a listener is in. It is one word, which is written whole.
struct ListId {
  enum : std::uint32_t { last_channel = 0xFFFFFF, last_key_kind = 0xFF };

  std::uint32_t channel : 24;
  std::uint32_t key_kind : 8;  // A position in the channel's `key_kinds`.
};

/// A subscription's kind, options and line. It is one word, which is written whole.
struct SubscriptionTraits {
  std::uint32_t kind : 4;
  std::uint32_t once : 1;
  std::uint32_t catches_up : 1;
  std::uint32_t before_keys : 1;
  std::uint32_t survives_clear : 1;
  std::uint32_t keyed : 1;
  std::uint32_t paused : 1;
  std::uint32_t line : 22;
};

EVENTSYS_INLINE constexpr SubscriptionTraits traits_of(SubscriptionKind kind, unsigned options = 0,
                                                       bool keyed = false, int line = 0) {
  return {static_cast<std::uint32_t>(kind) & 15,
          (options & is_once) != 0,
          (options & OptionFlag::catches_up) != 0,
          (options & goes_before_keys) != 0,
          (options & OptionFlag::survives_clear) != 0,
          keyed,
          false,
          static_cast<std::uint32_t>(line) & 0x3FFFFF};
}

/// Which of these a subscription has follows from its kind.
union SubscriptionExtra {
  const char* method_name;  // A `spell` of the method's class, or of its FixedMethodBinding.
  Box* box;
  void* observer;
};

struct Subscription {
  enum : std::uint32_t { lone = 0xFFFFFFFF };

  Serial serial;  // `none` once it has ended.
  std::uint64_t key;
  const char* file;
  SubscriptionExtra extra;
  ListId list;
  std::uint32_t position;  // In its array, or `lone`. Once it has ended, the next in a chain.
  int priority;
  SubscriptionTraits traits;

  SubscriptionKind kind() const noexcept { return static_cast<SubscriptionKind>(traits.kind); }
  bool is_method() const noexcept {
    return is_indexed() && handler_kind() != SubscriptionKind::function;
  }
  bool is_indexed() const noexcept { return detail::is_indexed(kind()); }
  bool is_listener() const noexcept { return kind() <= SubscriptionKind::boxed; }
  bool lies_in_slot() const noexcept { return kind() < SubscriptionKind::wrapped_indexed; }

  ListAddress address() const noexcept {
    return ListAddress{list.channel, traits.keyed ? EventKey(key) : EventKey()};
  }

  /// The box that this holds, or null.
  Box* box() const noexcept { return has_box(kind()) ? extra.box : nullptr; }

  /// Null unless it stands for several listeners.
  ListenerGroup* group() const noexcept {
    return kind() == SubscriptionKind::group ? static_cast<ListenerGroup*>(extra.box) : nullptr;
  }

  /// The outermost Wrapper, or null.
  Wrapper* wrapper() const noexcept {
    return is_wrapped(kind()) ? static_cast<Wrapper*>(extra.box) : nullptr;
  }
  /// The Wrapper that holds the handler itself, or null.
  Wrapper* innermost_wrapper() const noexcept {
    Wrapper* each = wrapper();
    while (each != nullptr && is_wrapped(each->kind)) each = each->nested();
    return each;
  }
  /// Null unless the handler is a coroutine.
  TaskRunner* task_runner() const noexcept {
    return is_wrapped(kind()) && wrapper()->is_task_runner ? static_cast<TaskRunner*>(extra.box)
                                                           : nullptr;
  }

  bool is_weak() const noexcept { return is_wrapped(kind()) && innermost_wrapper()->is_weak; }

  /// An expired subscription has ended as far as users can tell, though it is still in its list.
  bool is_expired() const noexcept { return is_wrapped(kind()) && wrapper()->is_expired(); }
  /// Whether it has expired, and has no task that removing it would cancel.
  bool is_garbage() const noexcept {
    return is_expired() && (task_runner() == nullptr || task_runner()->users == 0);
  }

  // The next calls look through any Wrappers. Their `slot` is the subscription's own.

  SubscriptionKind handler_kind() const noexcept {
    return is_wrapped(kind()) ? innermost_wrapper()->kind : kind();
  }
  Slot& handler_in(Slot& slot) const noexcept {
    return is_wrapped(kind()) ? innermost_wrapper()->inner : slot;
  }
  const char* method_name() const noexcept {
    return is_wrapped(kind()) ? innermost_wrapper()->method_name : extra.method_name;
  }
  const unsigned char* method_in(const Slot& slot) const noexcept {
    return handler_in(const_cast<Slot&>(slot)).method();
  }

  /// The function, or the method unless it is virtual. Otherwise it lies in no module.
  const void* code_in(const Slot& slot) const noexcept {
    const void* code = is_indexed() ? slot.object() : nullptr;
    if (is_method()) std::memcpy(static_cast<void*>(&code), method_in(slot), sizeof code);
    return code;
  }
};

}  // namespace detail
}  // namespace ev
