// The bodies for basics.hpp.
#pragma once

#include "../../error.hpp"
#include "basics.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL std::string past_limit(const char* limit, std::size_t value) {
  return std::string("it exceeds WireLimits::") + limit + ", which is " + decimal(value);
}

EVENTSYS_IMPL bool MemoryBudget::take(std::size_t count, std::size_t each) noexcept {
  if (count > left_ / each) return false;
  left_ -= count * each;
  return true;
}

EVENTSYS_IMPL std::string MemoryBudget::excess() const { return past_limit("memory", limit_); }

EVENTSYS_IMPL bool Budget::open(std::size_t count, const WireLimits& limits) noexcept {
  if (++depth_ > limits.depth || count > limits.elements - elements_) return false;
  elements_ += count;
  return true;
}

EVENTSYS_IMPL std::string Budget::excess(const WireLimits& limits) const {
  return depth_ > limits.depth ? past_limit("depth", limits.depth)
                               : past_limit("elements", limits.elements);
}

}  // namespace detail
}  // namespace ev
