// A drain that stops when its time is up.
#pragma once

#include <chrono>
#include <cstddef>

#include "../support/finite.hpp"
#include "drain.hpp"

namespace ev {
namespace detail {

/// The first post is always allowed, so that the queue moves however small the budget is.
struct WhileTimeLasts {
  std::chrono::steady_clock::time_point start;
  std::chrono::duration<double> length;

  std::size_t operator()(std::size_t delivered) const {
    return delivered == 0 || std::chrono::steady_clock::now() - start < length ? 1 : 0;
  }
};

template <class Rep, class Period>
std::size_t drain_for(Core& core, const std::chrono::duration<Rep, Period>& budget) {
  if (detail::is_finite<Rep>(budget)) {
    return drain(core, WhileTimeLasts{std::chrono::steady_clock::now(), budget});
  }
  report_message(&core, not_finite("drain_for"));
  return 0;
}

}  // namespace detail
}  // namespace ev
