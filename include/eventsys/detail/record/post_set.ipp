// The bodies for post_set.hpp.
#pragma once

#include "post_set.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL std::uint64_t& PostSet::insert_word(std::uint64_t number) {
  return words_.insert(number);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void PostSet::erase_word(std::uint64_t number) noexcept {
  words_.erase(number);
}

}  // namespace detail
}  // namespace ev
