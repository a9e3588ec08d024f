// Finds the subscriptions of an object's methods, or of a function, among many.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pool.hpp"

namespace ev {
namespace detail {

/// One of the subscriptions that are wanted, and how many a search met. It may stop at the second.
struct Match {
  PoolId id;
  std::uint32_t count;

  void note(PoolId candidate, bool matches) noexcept {
    id = matches && count == 0 ? candidate : id;
    count += matches;
  }
};

enum class IndexedBy : std::uint32_t { nothing_yet, object, object_and_list };

/// A hash table of ids. A source has a chain of at most two, which engine/by_object.hpp builds.
class alignas(8) ObjectIndex : NonCopyable {
 public:
  /// Puts one that has room for all the pool's ids at the front of a chain.
  static void add_to(ObjectIndex*& first, SubscriptionPool& pool);

  static void drop_all(ObjectIndex*& first, Memory* memory) noexcept;
  static void erase(ObjectIndex* first, PoolId id) noexcept;

  IndexedBy by() const noexcept { return by_; }
  bool has_room_for(PoolId id) const noexcept { return id < capacity_; }

  /// Empties it.
  void reset(IndexedBy wanted) noexcept;

  EVENTSYS_INLINE void insert(PoolId id, const void* object, const ListAddress& in) noexcept {
    const std::uint32_t head = bucket(object, in);
    const std::uint32_t after = next()[head];
    next()[id] = after;
    previous()[after] = next()[head] = id;
    previous()[id] = head;
  }

  /// Asks `matches` about each id that may be of this object.
  template <class Matches>
  EVENTSYS_INLINE Match find(const void* object, const ListAddress& in, Matches matches) noexcept {
    Match match = {0, 0};
    for (PoolId id = next()[bucket(object, in)]; id != 0 && match.count < 2; id = next()[id]) {
      match.note(id, matches(id));
    }
    return match;
  }

  ObjectIndex* other;

 private:
  ObjectIndex(std::uint32_t capacity, ObjectIndex* older) noexcept
      : other(older), capacity_(capacity) {}

  static std::size_t bytes_for(std::uint32_t capacity) noexcept {
    return sizeof(ObjectIndex) + 3 * sizeof(std::uint32_t) * capacity;
  }

  // Chains run through two arrays by id. `next` goes on with the heads of the chains, so that
  // `erase` needs no hash, and the `previous` of id 0 takes the writes at their ends.
  std::uint32_t* next() noexcept { return reinterpret_cast<std::uint32_t*>(this + 1); }
  std::uint32_t* previous() noexcept { return next() + 2 * std::size_t{capacity_}; }

  EVENTSYS_INLINE std::uint32_t bucket(const void* object, const ListAddress& in) const noexcept {
    const std::uint64_t list =
        number_of(in.key) * 0xD6E8FEB86659FD93ULL + (std::uint64_t{in.channel} << 48);
    const std::uint64_t hash = scatter(reinterpret_cast<std::uintptr_t>(object) +
                                       (by_ == IndexedBy::object_and_list ? list : 0));
    return capacity_ + static_cast<std::uint32_t>(hash * capacity_ >> 32);
  }

  const std::uint32_t capacity_;
  IndexedBy by_ = IndexedBy::nothing_yet;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "object_index.ipp"
#endif
