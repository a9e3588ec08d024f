// The bodies for post_set.hpp.
#pragma once

#include "post_set.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void PostSet::remove(std::uint64_t post) noexcept {
  std::uint64_t* const word = words_.find(post / 64);
  if (word == nullptr) return;
  *word &= ~bit_of(post);
  if (*word == 0) words_.erase(post / 64);
}

}  // namespace detail
}  // namespace ev
