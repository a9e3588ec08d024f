// The subscriptions of one bus or signal, at stable addresses and found by a 32-bit id.
#pragma once

#include <cstdint>

#include "subscription.hpp"

namespace ev {
namespace detail {

/// Subscriptions come in pages. The first page is one subscription in the pool itself, so a signal
/// with one listener is one allocation. Empty pages are freed once most subscriptions are unused.
class SubscriptionPool : NonCopyable {
 public:
  explicit SubscriptionPool(Memory* memory) noexcept : memory_(memory), first_pages_{&first_} {
    vacate(ids_per_page, first_);
  }

  Memory* memory() const noexcept { return memory_; }

  /// That of the newest subscription.
  EVENTSYS_INLINE Serial last_serial() const noexcept { return last_serial_; }

  /// Every id is below this.
  std::uint32_t id_limit() const noexcept { return (page_count_ + 1) * ids_per_page; }

  EVENTSYS_INLINE Subscription& operator[](PoolId id) noexcept {
    return pages_[page_of(id)][id % ids_per_page];
  }

  /// The subscription that has this id and serial, or null if it has ended.
  EVENTSYS_INLINE Subscription* find(PoolId id, Serial serial) noexcept {
    return has_page_for(id) && (*this)[id].serial == serial ? &(*this)[id] : nullptr;
  }

  /// The subscription that has this id, or null unless it is live and had subscribed by `last`.
  EVENTSYS_INLINE Subscription* find_until(PoolId id, Serial last) noexcept {
    if (!has_page_for(id)) return nullptr;
    Subscription& subscription = (*this)[id];
    return subscription.serial != Serial::none && subscription.serial <= last ? &subscription
                                                                              : nullptr;
  }

  /// Calls `visit(id, subscription)` for each live subscription. It may end any.
  template <class Visit>
  void for_each(Visit visit) {
    for (std::uint32_t page = 0; page < page_count_; ++page) {
      for (std::uint32_t at = 0; at < size_of(page) && has_page_for(id_of(page, at)); ++at) {
        if (pages_[page][at].serial != Serial::none) visit(id_of(page, at), pages_[page][at]);
      }
    }
  }

  EVENTSYS_INLINE bool has_room() const noexcept { return first_unused_ != 0; }
  /// Makes sure that `take` will succeed.
  EVENTSYS_INLINE void reserve() {
    if (EVENTSYS_UNLIKELY(!has_room())) add_page();
  }

  /// A subscription with a new serial, for the caller to fill in.
  EVENTSYS_INLINE Subscription& take(PoolId& id) noexcept {
    Subscription& subscription = (*this)[id = first_unused_];
    first_unused_ = subscription.position;
    ++until_trim_;
    subscription.serial = last_serial_ = static_cast<Serial>(number(last_serial_) + 1);
    return subscription;
  }

  EVENTSYS_INLINE void give_back(PoolId id, Subscription& subscription) noexcept {
    give_back_untrimmed(id, subscription);
    if (EVENTSYS_UNLIKELY(until_trim_ < 0)) trim();
  }

  /// Whether the next `give_back` will look for pages to free.
  EVENTSYS_INLINE bool is_due_to_trim() const noexcept { return until_trim_ <= 0; }
  /// The subscription's key and list can still be read, until the next `take` or `give_back`.
  EVENTSYS_INLINE void give_back_untrimmed(PoolId id, Subscription& subscription) noexcept {
    vacate(id, subscription);
    --until_trim_;
  }

  /// Frees all that no subscription needs. It allocates only if subscriptions are left.
  void shrink_to_fit() noexcept;

  /// No subscription may be taken.
  void clear() noexcept;

  std::uint32_t weak_until_sweep = 0;  // See engine/weak.hpp.

 private:
  using Page = Subscription*;  // Null once it is freed.
  enum : std::uint32_t { ids_per_page = 64, most_kept = 256 };

  /// The first pages are small, for signals.
  static std::uint32_t size_of(std::uint32_t page) noexcept {
    return page == 0 ? 1 : page < 4 ? 4U << page : std::uint32_t{ids_per_page};
  }
  static PoolId id_of(std::uint32_t page, std::uint32_t at) noexcept {
    return (page + 1) * ids_per_page + at;
  }
  EVENTSYS_INLINE static std::uint32_t page_of(PoolId id) noexcept { return id / ids_per_page - 1; }
  EVENTSYS_INLINE bool has_page_for(PoolId id) const noexcept {
    return page_of(id) < page_count_ && pages_[page_of(id)] != nullptr;
  }
  bool is_large() const noexcept { return pages_ != first_pages_; }

  EVENTSYS_INLINE void vacate(PoolId id, Subscription& subscription) noexcept {
    subscription.serial = Serial::none;
    subscription.traits = traits_of(SubscriptionKind::unused);
    subscription.position = first_unused_;
    first_unused_ = id;
  }

  void add_page();

  void free_page(std::uint32_t page) noexcept {
    deallocate(memory_, pages_[page], size_of(page) * sizeof(Subscription));
    pages_[page] = nullptr;
  }

  /// Frees the empty pages, and chains the unused subscriptions of the others. The next time is
  /// when a quarter of the taken ones are left, and enough are unused to pay for it.
  void trim() noexcept;

  void move_directory(Page* to, std::uint32_t capacity) noexcept;

  struct LargeDirectory {
    std::uint32_t capacity;
    std::uint32_t first_gap;  // No page before it is null.
  };

  std::uint32_t page_count_ = 1;
  PoolId first_unused_ = 0;  // Heads a chain.
  std::int32_t until_trim_ = most_kept;
  Serial last_serial_ = Serial::none;
  Memory* memory_;
  Page* pages_ = first_pages_;
  union {  // Sharing these bytes keeps a signal in a smaller block.
    Page first_pages_[2];
    LargeDirectory large_;
  };
  Subscription first_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "pool.ipp"
#endif
