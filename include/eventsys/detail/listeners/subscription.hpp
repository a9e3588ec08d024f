// The record of one subscription: all that is known of it besides its place in a list.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../event.hpp"
#include "../support/box.hpp"

namespace ev {
namespace detail {

class UnknownClass;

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
  method,        // An object, and a member pointer in `bytes`.
  fixed_method,  // An object. Its method is known to the thunk.
  callable,      // In `bytes`: it is small, and has no destructor.
  boxed,         // Any other callable.
  observer,      // These two are in no list. Their records only give them a Connection.
  retention,
  unused
};

struct HandlerStorage {
  enum : std::size_t { largest_method = sizeof(void(UnknownClass::*)()) };
  union {
    void* object;
    Box* box;
    RunCount running;
  };
  alignas(8) unsigned char bytes[largest_method > 16 ? std::size_t{largest_method} : 16];
};

/// Which list a listener is in. A signal has only one, and all of this is zero.
struct ListAddress {
  std::uint32_t channel;
  EventKey key;
};

/// One word, which is always written whole.
struct SubscriptionTraits {
  std::uint32_t kind : 3;
  std::uint32_t once : 1;
  std::uint32_t keyed : 1;
  std::uint32_t line : 27;
};

EVENTSYS_INLINE constexpr SubscriptionTraits traits_of(SubscriptionKind kind, bool once = false,
                                                       bool keyed = false, int line = 0) {
  return {static_cast<std::uint32_t>(kind) & 7, once, keyed,
          static_cast<std::uint32_t>(line) & 0x7FFFFFF};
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
  bool is_method() const noexcept { return kind() <= SubscriptionKind::fixed_method; }
  bool is_listener() const noexcept { return kind() <= SubscriptionKind::boxed; }
  bool is_running() const noexcept {
    return kind() == SubscriptionKind::callable && handler.running != RunCount::idle;
  }

  ListAddress address() const noexcept {
    return ListAddress{channel, traits.keyed ? EventKey(key) : EventKey()};
  }

  /// Whether this calls a method of `object`, in the list at `in` unless that is null.
  bool is_method_of(const void* object, const ListAddress* in) const noexcept {
    return is_method() && handler.object == object &&
           (in == nullptr || (channel == in->channel && address().key == in->key));
  }

  /// The box that this holds, or null.
  Box* box() const noexcept {
    const bool has_box = kind() == SubscriptionKind::boxed || kind() == SubscriptionKind::retention;
    return has_box ? handler.box : nullptr;
  }

  /// What its thunk needs to find the handler.
  void* context() noexcept {
    if (kind() == SubscriptionKind::fixed_method) return handler.object;
    return kind() == SubscriptionKind::boxed ? static_cast<void*>(handler.box) : &handler;
  }
};

}  // namespace detail
}  // namespace ev
