// The bodies for callbacks.hpp.
#pragma once

#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "callbacks.hpp"
#include "setup.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL NatsShared::NatsShared(std::shared_ptr<Inbox> target, std::size_t prefix) noexcept
    : inbox(std::move(target)), prefix_size(prefix) {}

inline NatsShared& shared_in(void* closure) noexcept { return **static_cast<NatsShare*>(closure); }

inline void pass_on(NatsShared& shared, natsMsg* message, const char* address,
                    const char* reply_to) noexcept {
  shared.inbox->receive(natsMsg_GetData(message),
                        static_cast<std::size_t>(natsMsg_GetDataLength(message)), address,
                        reply_to);
}

EVENTSYS_IMPL void on_nats_event(natsConnection*, natsSubscription*, natsMsg* message,
                                 void* closure) noexcept {
  NatsShared& shared = shared_in(closure);
  pass_on(shared, message, natsMsg_GetSubject(message) + shared.prefix_size, "");
  natsMsg_Destroy(message);
}

EVENTSYS_IMPL void on_nats_call(natsConnection*, natsSubscription*, natsMsg* message,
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

EVENTSYS_IMPL void on_nats_reply(natsConnection*, natsSubscription*, natsMsg* message,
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

EVENTSYS_IMPL void on_nats_error(natsConnection*, natsSubscription*, natsStatus status,
                                 void* closure) noexcept {
  NatsShared& shared = shared_in(closure);
  if (status == NATS_SLOW_CONSUMER) {
    shared.overflowed.store(true, std::memory_order_relaxed);
  } else if (status == NATS_NOT_PERMITTED) {
    shared.inbox->drop(1,
                       "the NATS server does not permit this user to publish or subscribe there");
  }
}

EVENTSYS_IMPL void on_nats_closed(natsConnection* connection, void* closure) noexcept {
  const std::unique_ptr<NatsShare> last(static_cast<NatsShare*>(closure));
  if ((*last)->leaving) return;
  const char* why = "";
  natsConnection_GetLastError(connection, &why);
  close_in_failure(*(*last)->inbox, "its NATS connection closed, with " + quote(text_of(why)));
}

}  // namespace detail
}  // namespace ev
