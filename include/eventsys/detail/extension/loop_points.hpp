// The places in a frame loop that opt-in parts announce, and at which a replay can raise.
#pragma once

#include "../engine/observed.hpp"

namespace ev {
namespace detail {

namespace loop_point {

constexpr LoopPoint numbered(int number) {
  return static_cast<LoopPoint>(static_cast<int>(LoopPoint::first_of_parts) + number);
}

constexpr LoopPoint before_advance = numbered(0);  // The clock has yet to move.
constexpr LoopPoint advancing = numbered(1);       // It has moved.
constexpr LoopPoint before_timer = numbered(2);
constexpr LoopPoint mailbox_drain = numbered(3);
constexpr LoopPoint link_poll = numbered(4);

}  // namespace loop_point

}  // namespace detail
}  // namespace ev
