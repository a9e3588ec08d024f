// The keys of the raises under way.
#pragma once

#include <cstdint>

#include "../../event_key.hpp"
#include "../support/scope.hpp"

namespace ev {
namespace detail {

/// Each of the first depths has a place of its own, so a raise need not save its caller's key, and
/// one at no key does nothing at all. Deeper raises share the last place.
class CurrentKeys : NonCopyable {
  struct Place {
    std::uint64_t number;
    KeyKind kind;
    std::uint32_t depth;  // Only in the shared one.
  };

 public:
  enum : std::uint32_t { own_places = 32 };

  /// The key of the raise at `depth`, which counts from 1.
  EventKey at(std::uint32_t depth) const noexcept;

  /// If fibers end raises out of order, a Scope may put back the key of one that is over.
  void clear() noexcept;

  /// Sets the key of a raise that has a place of its own, and no key yet.
  class ShallowScope : NonCopyable {
   public:
    EVENTSYS_INLINE ShallowScope(CurrentKeys& keys, std::uint32_t depth, std::uint64_t number,
                                 KeyKind kind) noexcept
        : place_(keys.places_[depth - 1]) {
      place_.number = number;
      place_.kind = kind;
    }
    EVENTSYS_INLINE ~ShallowScope() { place_.kind = KeyKind::no_key; }

   private:
    Place& place_;
  };

  /// Sets the key of any raise, and then puts back what was there.
  class Scope : NonCopyable {
   public:
    Scope(CurrentKeys& keys, std::uint32_t depth, EventKey key) noexcept
        : place_(keys.places_[index_of(depth)]), before_(place_) {
      place_ = Place{number_of(key), kind_of(key), depth};
    }
    ~Scope() { place_ = before_; }

   private:
    Place& place_;
    const Place before_;
  };

 private:
  static std::uint32_t index_of(std::uint32_t depth) noexcept {
    return depth <= own_places ? depth - 1 : std::uint32_t{own_places};
  }

  Place places_[own_places + 1] = {};
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "current_keys.ipp"
#endif
