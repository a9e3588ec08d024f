// All that runs on nats.c's threads. It touches only the inbox, which outlives the transport.
#pragma once

#include <nats/nats.h>

#include <atomic>
#include <cstddef>
#include <memory>

#include "../../inbox.hpp"

namespace ev {
namespace detail {

struct NatsShared {
  NatsShared(std::shared_ptr<Inbox> target, std::size_t prefix) noexcept;
  const std::shared_ptr<Inbox> inbox;
  const std::size_t prefix_size;
  std::atomic<bool> overflowed{false};
  std::atomic<bool> leaving{false};  // The connection's end is then no failure.
};

/// The closure of a connection or a subscription, which its last callback deletes.
using NatsShare = std::shared_ptr<NatsShared>;

void on_nats_event(natsConnection*, natsSubscription*, natsMsg* message, void* closure) noexcept;
void on_nats_call(natsConnection*, natsSubscription*, natsMsg* message, void* closure) noexcept;
void on_nats_reply(natsConnection*, natsSubscription*, natsMsg* message, void* closure) noexcept;
void on_nats_error(natsConnection*, natsSubscription*, natsStatus status, void* closure) noexcept;
void on_nats_closed(natsConnection* connection, void* closure) noexcept;

/// A message may be delivered after unsubscribing, but not after this.
inline void on_nats_complete(void* closure) noexcept { delete static_cast<NatsShare*>(closure); }

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "callbacks.ipp"
#endif
