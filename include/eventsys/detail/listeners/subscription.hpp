// The record of one subscription: all that is known of it besides its place in a list.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../event.hpp"
#include "../support/box.hpp"
#include "method.hpp"

namespace ev {
namespace detail {

/// Finds a record in its pool, and is reused. 0 stands for none.
using SubscriptionId = std::uint32_t;

// These two are types of their own so that the optimiser knows that no handler writes to them.

/// A reading of a pool's clock. Each subscription has its own, and later ones have higher.
enum class Serial : std::uint64_t { none = 0, first = 2 };
/// How many calls of a callable are under way.
enum class RunCount : std::uint32_t { idle = 0 };

constexpr std::uint64_t number(Serial serial) { return static_cast<std::uint64_t>(serial); }

/// Names one subscription of a source for ever, since no other has its serial. Empty if `id` is 0.
struct Subscribed {
  Serial serial;
  SubscriptionId id;
};

enum class SubscriptionKind : std::uint32_t {
  method,         // An object, and a member pointer in `bytes`.
  fixed_method,   // The same, but its thunk knows the method.
  weak_method,    // An object, and a WeakBox.
  function,       // Its address, in place of an object.
  weak_callable,  // A WeakBox.
  callable,       // In `bytes`: it is small, and has no destructor.
  boxed,          // Any other callable.
  observer,       // These three are in no list. Their records only give them a Connection.
  retention,
  attachment,
  unused
};

EVENTSYS_INLINE constexpr bool is_weak(SubscriptionKind kind) {
  return kind == SubscriptionKind::weak_method || kind == SubscriptionKind::weak_callable;
}

EVENTSYS_INLINE constexpr bool has_box(SubscriptionKind kind) {
  return is_weak(kind) || kind == SubscriptionKind::boxed || kind == SubscriptionKind::retention ||
         kind == SubscriptionKind::attachment;
}

struct HandlerStorage {
  /// What a thunk needs to find the handler.
  EVENTSYS_INLINE void* context(SubscriptionKind kind) noexcept {
    if (kind == SubscriptionKind::fixed_method || kind == SubscriptionKind::function) return object;
    return has_box(kind) ? static_cast<void*>(box) : this;
  }

  union {
    void* object;
    RunCount running;
  };
  union {
    alignas(8) unsigned char bytes[method_room];
    Box* box;
  };
};

/// Something of an opt-in part's that a Connection ends.
struct Attachment : Box {
  const void* origin;  // An address in the module that it points into.
};

/// A handler of another kind, and a weak pointer to what it needs alive. See dispatch/weak.hpp.
struct WeakBox : Box {
  bool (*is_expired)(const WeakBox& self);
  SubscriptionKind kind;
  HandlerStorage handler;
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

struct Subscription {
  enum : std::uint32_t { in_no_band = 0xFFFFFFFF };

  HandlerStorage handler;
  Serial serial;  // `none` once it has ended.
  std::uint64_t key;
  const char* file;
  std::uint32_t channel;
  std::uint32_t position;  // In its band. Once it has ended, the next record in a chain.
  int priority;
  SubscriptionTraits traits;

  SubscriptionKind kind() const noexcept { return static_cast<SubscriptionKind>(traits.kind); }
  bool is_method() const noexcept { return kind() <= SubscriptionKind::weak_method; }
  /// Whether it can be found by `handler.object`.
  bool is_indexed() const noexcept { return kind() <= SubscriptionKind::function; }
  bool is_listener() const noexcept { return kind() <= SubscriptionKind::boxed; }
  bool is_running() const noexcept {
    return kind() == SubscriptionKind::callable && handler.running != RunCount::idle;
  }

  ListAddress address() const noexcept {
    return ListAddress{channel, traits.keyed ? EventKey(key) : EventKey()};
  }

  bool is_in(const ListAddress& list) const noexcept {
    return channel == list.channel && address().key == list.key;
  }

  /// The box that this holds, or null.
  Box* box() const noexcept { return has_box(kind()) ? handler.box : nullptr; }

  const WeakBox* weak_box() const noexcept {
    return is_weak(kind()) ? static_cast<WeakBox*>(handler.box) : nullptr;
  }

  /// An expired subscription has ended as far as users can tell, though it is still in its list.
  bool is_expired() const noexcept {
    return is_weak(kind()) && weak_box()->is_expired(*weak_box());
  }

  /// The same handler, whether or not it is weak.
  const HandlerStorage& inner_handler() const noexcept {
    return is_weak(kind()) ? weak_box()->handler : handler;
  }

  void* context() noexcept { return handler.context(kind()); }
};

// What a removal by object can ask for.

struct AnyMethodOf {
  const void* object;

  bool operator()(const Subscription& record) const noexcept {
    return record.is_method() && record.handler.object == object;
  }
};

/// Member pointers may have padding, so they cannot be compared as bytes.
using SameMethod = bool (*)(const void* one, const void* other);

struct OneMethodOf {
  const void* object;
  MethodBytes method;
  SameMethod same;

  bool operator()(const Subscription& record) const noexcept {
    return AnyMethodOf{object}(record) && same(record.inner_handler().bytes, method.words);
  }
};

struct OneFunction {
  const void* object;

  bool operator()(const Subscription& record) const noexcept {
    return record.kind() == SubscriptionKind::function && record.handler.object == object;
  }
};

}  // namespace detail
}  // namespace ev
