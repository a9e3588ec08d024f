// The bodies for post_set.hpp.
#pragma once

#include "post_set.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void PostSet::erase_word(std::uint64_t number) noexcept {
  words_.erase(number);
}

}  // namespace detail
}  // namespace ev
