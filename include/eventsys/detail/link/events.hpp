// What a link knows of each event, and what it checks before raising one that came in.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "../../audience.hpp"
#include "../../transport.hpp"
#include "format.hpp"

namespace ev {
namespace detail {

class Receipt;
class RetainedValues;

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
  FieldDigest fields;
  Reception events;
  Reception calls;
  Connection sharing;
  Connection forwarding;
  std::shared_ptr<const Audience> audience;  // Null for everyone.
  Delivery delivery;
  /// Adds the event's retained values. Null unless it is shared with `catch_up`.
  void (*collect)(RetainedValues& values);

  Reception& reception_of(MessageKind kind) noexcept {
    return kind == MessageKind::call ? calls : events;
  }
};
using LinkEntry = NamedEvents<LinkUse>::Entry;

/// What kind of message this is. One that cannot be read counts as an event until it is handled.
Head head_of(const Arrival& arrival, Reader& reader);

/// A transport may grant rights by address, so a message must not pose as another.
void check_address(Text address, const Head& head, const LinkEntry* event);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "events.ipp"
#endif
