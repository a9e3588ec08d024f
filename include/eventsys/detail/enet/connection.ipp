// The bodies for connection.hpp.
#pragma once

#include "connection.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string EnetConnection::address() const {
  char host[64] = "";
  enet_address_get_host_ip(&peer->address, host, sizeof host);
  return host + (':' + decimal(peer->address.port));
}

EVENTSYS_IMPL void EnetConnection::add(Text messages, Delivery delivery) {
  const std::size_t largest = largest_batch(delivery);
  if (messages.size >= largest) return add_one_by_one(messages, delivery);
  std::string& batch = batch_for(delivery);
  if (batch.size() + messages.size > largest) flush(delivery);
  batch.append(messages.data, messages.size);
}

EVENTSYS_IMPL void EnetConnection::flush() {
  if (!is_sealed() || (stage != Stage::open && stage != Stage::leaving)) return;
  window_.advance(*peer, *tls);
  flush(Delivery::reliable);
  flush(Delivery::unreliable);
  std::string& batch = batch_for(Delivery::reliable);
  if (batch.capacity() > kept_buffer_bytes) batch.shrink_to_fit();
}

EVENTSYS_IMPL void EnetConnection::send_last(Text packet) {
  stage == Stage::open ? flush() : discard_unsent();
  send_in_order(packet);
}

EVENTSYS_IMPL void EnetConnection::discard_unsent() noexcept {
  window_.discard_waiting();
  for (std::string& batch : batches_) batch.resize(1);
}

EVENTSYS_IMPL void EnetConnection::add_one_by_one(Text messages, Delivery delivery) {
  const char* start = messages.data;
  split_messages(messages, [&](Text message) {
    const Text sized = {start, static_cast<std::size_t>(message.data + message.size - start)};
    start += sized.size;
    if (sized.size < largest_batch(delivery)) return add(sized, delivery);
    flush(delivery);
    send(text_of(packet_of(PacketKind::messages, sized.copy())), delivery);
  });
}

EVENTSYS_IMPL void EnetConnection::send(Text packet, Delivery delivery) {
  if (delivery == Delivery::reliable) {
    stage == Stage::open ? send_in_order(packet) : keep(packet);
  } else if (stage == Stage::open) {
    send_packet(*peer, text_of(tls->seal(packet, delivery)), delivery);
  }
}

}  // namespace detail
}  // namespace ev
