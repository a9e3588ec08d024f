// The bodies for pool.hpp.
#pragma once

#include <cstring>
#include <new>

#include "pool.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void SubscriptionPool::shrink_to_fit() noexcept {
  trim();
  if (page_count_ <= 2) return move_directory(first_pages_, 2);
  void* const block = try_allocate(memory_, page_count_ * sizeof(Page[1]));
  if (block != nullptr) move_directory(static_cast<Page*>(block), page_count_);
}

EVENTSYS_IMPL void SubscriptionPool::clear() noexcept {
  while (page_count_ > 1) free_page(--page_count_);
  shrink_to_fit();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void SubscriptionPool::add_page() {
  std::uint32_t page = is_large() ? large_.first_gap : page_count_;
  while (page < page_count_ && pages_[page] != nullptr) ++page;
  if (page == (is_large() ? large_.capacity : 2)) {
    move_directory(static_cast<Page*>(allocate(memory_, sizeof(Page[2]) * page)), 2 * page);
  }
  const std::uint32_t size = size_of(page);
  pages_[page] = static_cast<Page>(allocate(memory_, size * sizeof(Subscription)));
  for (std::uint32_t at = size; at-- != 0;) {
    vacate(id_of(page, at), *::new (pages_[page] + at) Subscription);
  }
  if (page == page_count_) ++page_count_;
  if (is_large()) large_.first_gap = page;
  until_trim_ -= static_cast<std::int32_t>(size / 4);  // Three quarters of it may lie unused.
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void SubscriptionPool::trim() noexcept {
  std::int32_t taken = 0;
  std::int32_t unused = 0;
  first_unused_ = 0;
  for (std::uint32_t page = page_count_; page-- != 0;) {
    const PoolId later_pages = first_unused_;
    std::uint32_t taken_here = 0;
    for (std::uint32_t at = pages_[page] != nullptr ? size_of(page) : 0; at-- != 0;) {
      const bool is_taken = pages_[page][at].kind() != SubscriptionKind::unused;
      if (!is_taken) vacate(id_of(page, at), pages_[page][at]);
      taken_here += is_taken;
    }
    if (taken_here == 0 && page != 0) {
      free_page(page);
      first_unused_ = later_pages;
      if (page + 1 == page_count_) --page_count_;
    } else {
      taken += static_cast<std::int32_t>(taken_here);
      unused += static_cast<std::int32_t>(size_of(page) - taken_here);
    }
  }
  if (is_large()) large_.first_gap = 0;
  const std::int32_t until_many = static_cast<std::int32_t>(most_kept + page_count_) - unused;
  until_trim_ = taken / 4 * 3 > until_many ? taken / 4 * 3 : until_many;
}

EVENTSYS_IMPL void SubscriptionPool::move_directory(Page* to, std::uint32_t capacity) noexcept {
  if (to == pages_) return;
  const std::uint32_t old_capacity = is_large() ? large_.capacity : 0;
  std::memcpy(static_cast<void*>(to), static_cast<void*>(pages_), page_count_ * sizeof(Page[1]));
  if (is_large()) deallocate(memory_, static_cast<void*>(pages_), old_capacity * sizeof(Page[1]));
  pages_ = to;
  if (is_large()) large_ = LargeDirectory{capacity, 0};
}

}  // namespace detail
}  // namespace ev
