// The places in a frame loop that opt-in parts announce, and at which a replay can raise.
#pragma once

#include "../engine/loop_observers.hpp"

namespace ev {
namespace detail {

namespace loop_point {

constexpr LoopPoint numbered(int number) {
  return static_cast<LoopPoint>(static_cast<int>(LoopPoint::first_of_parts) + number);
}

constexpr LoopPoint before_advance = numbered(0);  // The clock has yet to move.
constexpr LoopPoint advancing = numbered(1);       // It has moved.
constexpr LoopPoint after_advance = numbered(2);
constexpr LoopPoint mailbox_drain = numbered(3);
constexpr LoopPoint after_mailbox_drain = numbered(4);
constexpr LoopPoint link_poll = numbered(5);
constexpr LoopPoint peer_change = numbered(6);  // No user's code may run here.

}  // namespace loop_point

}  // namespace detail
}  // namespace ev
