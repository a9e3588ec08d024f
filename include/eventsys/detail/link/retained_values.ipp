// The bodies for retained_values.hpp.
#pragma once

#include <memory>

#include "retained_values.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RetainedValues::RetainedValues(const Port& port, Outbox& outbox)
    : port_(port), outbox_(outbox), turn_(outbox.order, nullptr) {}

EVENTSYS_IMPL void RetainedValues::take(const LinkEntry& event) {
  taking_ = &event;
  if (port_.is_open() && event.sharing.connected()) event.collect(*this);
}

EVENTSYS_IMPL void RetainedValues::send_to(PeerId peer) const {
  const std::vector<PeerId> peers(1, peer);
  for (const Value& value : values_) {
    if (!port_.is_open() || !outbox_.has(peer)) return;
    const std::shared_ptr<const Audience> audience = value.event->audience;
    if (audience && !outbox_.reaches(*audience, peer, value.key)) continue;
    outbox_.send_encoded(Shipment{*value.event, value.key, Delivery::reliable, turn_.place},
                         text_of(value.message), peers);
  }
}

}  // namespace detail
}  // namespace ev
