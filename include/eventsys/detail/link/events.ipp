// The bodies for events.hpp.
#pragma once

#include "events.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Head head_of(const Arrival& arrival, Reader& reader) {
  Head head;
  if (arrival.kind == ArrivalKind::unserved) {
    head.type = MessageType::failure;
    head.call = arrival.id;
  }
  if (arrival.kind != ArrivalKind::message) return head;
  try {
    reader.load_message(arrival.bytes, arrival.size);
    head.read(reader);
    return head;
  } catch (const WireFault&) {
    return Head();
  }
}

EVENTSYS_IMPL void check_address(Text address, const Head& head, const LinkEntry* event) {
  const bool fits =
      address.size == 0 ||
      (head.is_answer() ? address.is("reply")
                        : event != nullptr &&
                              address.is(head.type == MessageType::call ? event->calls.address
                                                                        : event->events.address));
  if (!fits) throw WireFault("it was sent to the address " + show_name(address));
}

}  // namespace detail
}  // namespace ev
