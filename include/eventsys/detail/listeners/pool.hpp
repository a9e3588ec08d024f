// The subscription records of one bus or signal, at stable addresses and found by a 32-bit id.
#pragma once

#include <cstdint>
#include <cstring>

#include "subscription.hpp"

namespace ev {
namespace detail {

/// The first record lies in the pool itself, so a signal with one listener is one allocation. The
/// rest come in pages, and a page's memory goes when its last record does.
class SubscriptionPool : NonCopyable {
 public:
  explicit SubscriptionPool(Memory* memory) noexcept : memory_(memory) { vacate(first_); }

  Memory* memory() const noexcept { return memory_; }

  /// That of the newest subscription.
  EVENTSYS_INLINE Serial last_serial() const noexcept { return last_serial_; }
  Serial new_serial() noexcept {
    return last_serial_ = static_cast<Serial>(number(last_serial_) + 1);
  }

  /// Every id is below this.
  std::uint32_t id_limit() const noexcept { return (page_count_ + 1) * ids_per_page; }

  Subscription& operator[](SubscriptionId id) noexcept {
    return id == first_id ? first_ : page_of(id).records[id % ids_per_page];
  }

  /// The record of the subscription that had this id and serial, or null if that has ended.
  Subscription* find(SubscriptionId id, Serial serial) noexcept {
    Subscription* const record = started(id);
    return record != nullptr && record->serial == serial ? record : nullptr;
  }

  /// The record that has this id, or null unless it is live and had subscribed by `last`.
  EVENTSYS_INLINE Subscription* find_until(SubscriptionId id, Serial last) noexcept {
    Subscription* const record = started(id);
    const bool is_due =
        record != nullptr && record->serial != Serial::none && record->serial <= last;
    return is_due ? record : nullptr;
  }

  /// Calls `visit(id, record)` for each live subscription. It may end any.
  template <class Visit>
  void for_each(Visit visit) {
    if (first_.serial != Serial::none) visit(SubscriptionId{first_id}, first_);
    for (std::uint32_t number = 1; number <= page_count_; ++number) {
      for (std::uint32_t at = 0; number <= page_count_ && at < page(number).started; ++at) {
        Subscription& record = page(number).records[at];
        if (record.serial != Serial::none) visit(number * ids_per_page + at, record);
      }
    }
  }

  /// Makes sure that `take` will succeed.
  void reserve() {
    if (first_.kind() == SubscriptionKind::unused) return;
    if (with_room_ == 0 || page(with_room_).records == nullptr) add_page();
  }

  /// A record for the caller to fill in.
  EVENTSYS_INLINE Subscription& take(SubscriptionId& id) noexcept {
    id = first_id;
    if (first_.kind() == SubscriptionKind::unused) return first_;
    const std::uint32_t number = with_room_;
    Page& open = page(number);
    std::uint32_t index = open.first_free;
    if (open.taken == open.started) {
      index = open.started++;
      ::new (open.records + index) Subscription;
    } else {
      open.first_free = static_cast<std::uint8_t>(open.records[index].position);
    }
    if (++open.taken == open.size) with_room_ = open.next_with_room;
    id = number * ids_per_page + index;
    return open.records[index];
  }

  EVENTSYS_INLINE void give_back(SubscriptionId id, Subscription& record) noexcept {
    vacate(record);
    if (id == first_id) return;
    const std::uint32_t number = id / ids_per_page;
    Page& own = page(number);
    EVENTSYS_ASSERT(own.taken != 0);
    record.position = own.first_free;
    own.first_free = static_cast<std::uint8_t>(id % ids_per_page);
    if (own.taken-- == own.size) offer(number);
    // One empty page stays, so that a subscription that comes and goes does not allocate.
    if (own.taken == 0 && number != with_room_) free_page(number);
  }

  /// Frees all that no record needs. It allocates only if records are left.
  EVENTSYS_NOINLINE void shrink_to_fit() noexcept {
    if (with_room_ != 0 && page(with_room_).taken == 0) free_page(with_room_);
    std::uint32_t needed = page_count_;
    while (needed != 0 && page(needed).records == nullptr) --needed;
    const std::size_t bytes = directory_bytes(needed);
    void* const smaller = bytes != 0 ? try_allocate(memory_, bytes) : nullptr;
    if (bytes == 0 || smaller != nullptr) move_directory(smaller, needed, needed);
    with_room_ = 0;
    for (std::uint32_t number = 1; number <= page_count_; ++number) {
      if (page(number).taken != page(number).size) offer(number);
    }
  }

  /// No record may be taken.
  void clear() noexcept {
    if (with_room_ != 0) free_page(with_room_);
    if (page_count_ > 1) deallocate(memory_, pages_, directory_bytes(page_count_));
    page_count_ = with_room_ = 0;
  }

 private:
  enum : std::uint32_t { first_id = 1, ids_per_page = 64 };

  /// Pages are numbered from 1. An id is its page's number and its index there.
  struct Page {
    Subscription* records;
    std::uint32_t next_with_room;
    std::uint8_t size;
    std::uint8_t started;  // Records from here on are raw memory.
    std::uint8_t taken;
    std::uint8_t first_free;  // Heads a chain of the other started records.
  };

  // A directory of one page needs no memory of its own. Larger ones double.
  static std::size_t directory_bytes(std::uint32_t pages) noexcept {
    std::size_t capacity = 4;
    while (capacity < pages) capacity *= 2;
    return pages <= 1 ? 0 : capacity * sizeof(Page);
  }

  static void vacate(Subscription& record) noexcept {
    record.serial = Serial::none;
    record.traits = traits_of(SubscriptionKind::unused);
  }

  Page* directory() noexcept { return page_count_ <= 1 ? &only_page_ : pages_; }
  Page& page(std::uint32_t number) noexcept { return directory()[number - 1]; }
  Page& page_of(SubscriptionId id) noexcept { return page(id / ids_per_page); }

  /// Null if no record has been made there.
  EVENTSYS_INLINE Subscription* started(SubscriptionId id) noexcept {
    if (id < ids_per_page) return id == first_id ? &first_ : nullptr;
    if (id >= id_limit() || id % ids_per_page >= page_of(id).started) return nullptr;
    return page_of(id).records + id % ids_per_page;
  }

  /// Puts a page on the chain of those with room, behind the one in use.
  void offer(std::uint32_t number) noexcept {
    std::uint32_t& link = with_room_ == 0 ? with_room_ : page(with_room_).next_with_room;
    page(number).next_with_room = link;
    link = number;
  }

  EVENTSYS_NOINLINE void add_page() {
    if (with_room_ == 0) {
      const std::size_t bytes = directory_bytes(page_count_ + 1);
      if (bytes != directory_bytes(page_count_)) {
        move_directory(allocate(memory_, bytes), page_count_, page_count_ + 1);
      } else {
        ++page_count_;
      }
      with_room_ = page_count_;
      // The first pages are small, for signals.
      const unsigned size = with_room_ < 4 ? 4U << with_room_ : unsigned{ids_per_page};
      page(with_room_) = Page{nullptr, 0, static_cast<std::uint8_t>(size), 0, 0, 0};
    }
    Page& open = page(with_room_);
    open.records = static_cast<Subscription*>(allocate(memory_, open.size * sizeof(Subscription)));
  }

  EVENTSYS_NOINLINE void free_page(std::uint32_t number) noexcept {
    Page& empty = page(number);
    deallocate(memory_, empty.records, empty.size * sizeof(Subscription));
    empty.records = nullptr;
    empty.started = 0;
  }

  /// `block` is null for a directory of at most one page.
  void move_directory(void* block, std::uint32_t pages_kept, std::uint32_t new_count) noexcept {
    Page* const old = directory();
    std::memmove(block != nullptr ? block : &only_page_, old, pages_kept * sizeof(Page));
    if (page_count_ > 1) deallocate(memory_, old, directory_bytes(page_count_));
    if (block != nullptr) pages_ = static_cast<Page*>(block);
    page_count_ = new_count;
  }

  Serial last_serial_ = Serial::none;
  Memory* memory_;
  std::uint32_t page_count_ = 0;
  std::uint32_t with_room_ = 0;  // The page that `take` uses, which heads a chain; or 0.
  union {
    Page only_page_ = Page();
    Page* pages_;
  };
  Subscription first_;
};

}  // namespace detail
}  // namespace ev
