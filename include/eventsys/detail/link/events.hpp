// What a link knows of each event, and what it checks before raising one that came in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "../../audience.hpp"
#include "../../transport.hpp"
#include "../extension/core_access.hpp"
#include "backlog.hpp"
#include "format.hpp"

namespace ev {
namespace detail {

class Receipt;

/// `values` is the event's `Wire::Values`.
using Guard = std::function<bool(PeerId, EventKey, const void* values)>;

/// What a link does with the events, or with the calls, of one name.
struct Reception {
  void (*handle)(Receipt&);
  std::shared_ptr<const Guard> guard;  // Shared, since it may replace itself.
  std::string address;
};

/// What a link does with one event.
struct LinkUse {
  Reception events;
  Reception calls;
  Connection sharing;
  Connection forwarding;
  std::shared_ptr<const Audience> audience;  // Null for everyone.
  Delivery delivery;

  Reception& reception_of(MessageKind kind) noexcept {
    return kind == MessageKind::call ? calls : events;
  }
};
using LinkEntry = NamedEvents<LinkUse>::Entry;

/// What kind of message this is. One that cannot be read counts as an event until it is handled.
inline Head head_of(const Arrival& arrival, Reader& reader) {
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

/// A transport may grant rights by address, so a message must not pose as another.
inline void check_address(Text address, const Head& head, const LinkEntry* event) {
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
