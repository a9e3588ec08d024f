// One handler for several events. Each event has an ordinary listener, and all of those hold one
// Wrapper. The Connection is to a ListenerGroup, which ends them, and ends with the last of them.
#pragma once

#include <cstddef>

#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// The payload that a shared handler's thunk gets.
struct MemberCall {
  std::size_t index;  // Of the event, among those of the AnyOf.
  const void* payload;
};

class SharedHandler : public Wrapper {
 public:
  /// Builds the request's callable, which runs users' code.
  SharedHandler(Request request, Core& core);
  ~SharedHandler() { group_.disconnect(); }

  const Handle& group() const noexcept { return group_; }

  void open_group(Core& core, std::size_t count);

  /// Gives the next event its listener, which does not catch up before all have theirs. False if
  /// the bus refused.
  bool add_member(Core& core, EventType& type, Request request, Thunk thunk);

  /// Gives the handler each event's retained values. False after reporting an error.
  bool catch_up(Core& core);

  static void call(const Slot& slot, MemberCall member, Cursor& cursor);

 private:
  /// Null once the group has ended.
  ListenerGroup* listeners() const noexcept;

  Handle group_;
  const bool is_once_;
};

/// The Thunk of one event's listener.
template <std::size_t Index>
void call_member(const Slot& slot, const void* payload, Cursor& cursor) {
  SharedHandler::call(slot, {Index, payload}, cursor);
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "shared_handler.ipp"
#endif
