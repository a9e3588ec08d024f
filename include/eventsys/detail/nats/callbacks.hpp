// All that runs on nats.c's threads. It touches only the inbox, which outlives the transport.
#pragma once

#include <nats/nats.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "../../transport.hpp"
#include "setup.hpp"

namespace ev {
namespace detail {

struct NatsShared {
  NatsShared(std::shared_ptr<Inbox> target, std::size_t prefix) noexcept
      : inbox(std::move(target)), prefix_size(prefix) {}
  const std::shared_ptr<Inbox> inbox;
  const std::size_t prefix_size;
  std::atomic<bool> overflowed{false};
  std::atomic<bool> leaving{false};  // The connection's end is then no failure.
};

/// The closure of a connection or a subscription, which its last callback deletes.
using NatsShare = std::shared_ptr<NatsShared>;

inline NatsShared& shared_in(void* closure) noexcept { return **static_cast<NatsShare*>(closure); }

inline void pass_on(NatsShared& shared, natsMsg* message, const char* address,
                    const char* reply_to) noexcept {
  shared.inbox->receive(natsMsg_GetData(message),
                        static_cast<std::size_t>(natsMsg_GetDataLength(message)), address,
                        reply_to);
}

inline void on_nats_event(natsConnection*, natsSubscription*, natsMsg* message,
                          void* closure) noexcept {
  NatsShared& shared = shared_in(closure);
  pass_on(shared, message, natsMsg_GetSubject(message) + shared.prefix_size, "");
  natsMsg_Destroy(message);
}

inline void on_nats_call(natsConnection*, natsSubscription*, natsMsg* message,
                         void* closure) noexcept {
  NatsShared& shared = shared_in(closure);
  const char* address = natsMsg_GetSubject(message) + shared.prefix_size;
  const char* reply_to = natsMsg_GetReply(message);
  if (reply_to != nullptr && is_reply_subject(text_of(reply_to))) {
    pass_on(shared, message, address, reply_to);
  } else {
    shared.inbox->drop(1, std::string("a message to ") + address + " had no valid reply subject");
  }
  natsMsg_Destroy(message);
}

inline void on_nats_reply(natsConnection*, natsSubscription*, natsMsg* message,
                          void* closure) noexcept {
  NatsShared& shared = shared_in(closure);
  if (natsMsg_IsNoResponders(message)) {
    shared.inbox->nobody_serves(
        std::strtoull(std::strrchr(natsMsg_GetSubject(message), '.') + 1, nullptr, 10));
  } else {
    pass_on(shared, message, "reply", "");
  }
  natsMsg_Destroy(message);
}

inline void on_nats_error(natsConnection*, natsSubscription*, natsStatus status,
                          void* closure) noexcept {
  NatsShared& shared = shared_in(closure);
  if (status == NATS_SLOW_CONSUMER) {
    shared.overflowed.store(true, std::memory_order_relaxed);
  } else if (status == NATS_NOT_PERMITTED) {
    shared.inbox->drop(1,
                       "the NATS server does not permit this user to publish or subscribe there");
  }
}

inline void on_nats_closed(natsConnection* connection, void* closure) noexcept {
  const std::unique_ptr<NatsShare> last(static_cast<NatsShare*>(closure));
  if ((*last)->leaving) return;
  const char* why = "";
  natsConnection_GetLastError(connection, &why);
  close_in_failure(*(*last)->inbox, "its NATS connection closed, with " + quote(text_of(why)));
}

/// A message may be delivered after unsubscribing, but not after this.
inline void on_nats_complete(void* closure) noexcept { delete static_cast<NatsShare*>(closure); }

}  // namespace detail
}  // namespace ev
