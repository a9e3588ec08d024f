// The bodies for lane.hpp.
#pragma once

#include <chrono>
#include <thread>

#include "lane.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void YieldThenSleep::after(unsigned tries) noexcept {
  tries < 64 ? std::this_thread::yield()
             : std::this_thread::sleep_for(std::chrono::microseconds(50));
}

}  // namespace detail
}  // namespace ev
