// The record of one subscription: what handles and tools need, and a plain raise does not.
#pragma once

#include <cstdint>
#include <cstring>

#include "../../event.hpp"
#include "slot.hpp"

namespace ev {
namespace detail {

/// Each subscription has its own, and later ones have higher.
enum class Serial : std::uint64_t { none = 0 };

constexpr std::uint64_t number(Serial serial) { return static_cast<std::uint64_t>(serial); }

/// Names one subscription of a source for ever, since no other has its serial. Empty if `id` is 0.
struct Subscribed {
  Serial serial;
  SubscriptionId id;
};

/// For a listener, it tells what lies in the slot. The order makes each test below a range.
enum class SubscriptionKind : std::uint32_t {
  callable,       // A small one, as bytes.
  function,       // Its address, in place of an object.
  method,         // An object, and a member pointer.
  fixed_method,   // The same, but its thunk knows the method.
  weak_method,    // An object, and a WeakBox.
  weak_callable,  // A WeakBox.
  boxed,          // The box of any other callable.
  retention,      // These three are in no list. Their records only give them a Connection.
  attachment,
  observer,
  unused
};

EVENTSYS_INLINE constexpr bool is_weak(SubscriptionKind kind) {
  return kind >= SubscriptionKind::weak_method && kind <= SubscriptionKind::weak_callable;
}

/// Whether it can be found by the object or function in its slot.
EVENTSYS_INLINE constexpr bool is_indexed(SubscriptionKind kind) {
  return kind >= SubscriptionKind::function && kind <= SubscriptionKind::weak_method;
}

EVENTSYS_INLINE constexpr bool has_box(SubscriptionKind kind) {
  return kind >= SubscriptionKind::weak_method && kind <= SubscriptionKind::attachment;
}

/// Something of an opt-in part's that a Connection ends.
struct Attachment : Box {
  const void* origin;  // An address in the module that it points into.
};

/// A handler of another kind, and a weak pointer to what it needs alive. See dispatch/weak.hpp.
struct WeakBox : Box {
  bool (*is_expired)(const WeakBox& self);
  SubscriptionKind kind;
  Slot inner;
  const char* method_name;
};

/// Which list a listener is in. A signal has only one, and all of this is zero.
struct ListAddress {
  std::uint32_t channel;
  EventKey key;
};

/// One word, which is always written whole.
struct SubscriptionTraits {
  std::uint32_t kind : 4;
  std::uint32_t once : 1;
  std::uint32_t keyed : 1;
  std::uint32_t before_keys : 1;
  std::uint32_t paused : 1;
  std::uint32_t line : 24;
};

EVENTSYS_INLINE constexpr SubscriptionTraits traits_of(SubscriptionKind kind, unsigned options = 0,
                                                       bool keyed = false, int line = 0) {
  return {static_cast<std::uint32_t>(kind) & 15,
          (options & is_once) != 0,
          keyed,
          (options & goes_before_keys) != 0,
          false,
          static_cast<std::uint32_t>(line) & 0xFFFFFF};
}

/// Which of these a record has follows from its kind.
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
  std::uint32_t channel;
  std::uint32_t position;  // In its array, or `lone`. Once it has ended, the next in a chain.
  int priority;
  SubscriptionTraits traits;

  SubscriptionKind kind() const noexcept { return static_cast<SubscriptionKind>(traits.kind); }
  bool is_method() const noexcept { return is_indexed() && kind() != SubscriptionKind::function; }
  bool is_indexed() const noexcept { return detail::is_indexed(kind()); }
  bool is_listener() const noexcept { return kind() <= SubscriptionKind::boxed; }
  bool lies_in_slot() const noexcept { return kind() < SubscriptionKind::weak_method; }

  ListAddress address() const noexcept {
    return ListAddress{channel, traits.keyed ? EventKey(key) : EventKey()};
  }

  /// The box that this holds, or null.
  Box* box() const noexcept { return has_box(kind()) ? extra.box : nullptr; }

  const WeakBox* weak_box() const noexcept {
    return is_weak(kind()) ? static_cast<WeakBox*>(extra.box) : nullptr;
  }

  /// An expired subscription has ended as far as users can tell, though it is still in its list.
  bool is_expired() const noexcept {
    return is_weak(kind()) && weak_box()->is_expired(*weak_box());
  }

  // These two are for a method, whether or not it is weak. `slot` is the record's own.
  const char* method_name() const noexcept {
    return is_weak(kind()) ? weak_box()->method_name : extra.method_name;
  }
  const unsigned char* method_in(const Slot& slot) const noexcept {
    return (is_weak(kind()) ? weak_box()->inner : slot).method();
  }

  /// The function, or the method unless it is virtual. Otherwise it lies in no module.
  const void* code_in(const Slot& slot) const noexcept {
    const void* code = kind() == SubscriptionKind::function ? slot.object() : nullptr;
    if (is_method()) std::memcpy(static_cast<void*>(&code), method_in(slot), sizeof code);
    return code;
  }
};

}  // namespace detail
}  // namespace ev
