// How a call over a Link ends.
//
//   link.call<Moved>(x, y, 0).then([](const ev::Reply<Moved>& reply) {
//     if (reply) use(std::get<2>(reply.values)); else log(reply.error);
//   });
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <string>

#include "wire.hpp"

namespace ev {

enum class CallStatus {
  replied,
  timeout,           ///< No reply came in time. The call may or may not have run.
  nobody_serving,    ///< It did not run.
  remote_exception,  ///< A handler on the serving bus threw.
  link_closed,       ///< The call may or may not have run.
  dropped            ///< The call or its reply could not be sent, or did not fit the event.
};

template <class E>
struct Reply {
  CallStatus status = CallStatus::replied;

  /// Unless it was replied to: what happened, to which event.
  std::string error;

  /// Whether a listener on the serving bus returned `Flow::stop`.
  bool stopped = false;

  /// A `std::tuple` of a trait's parameters without their references, or of the one struct. After a
  /// reply, those declared `T&` are as the serving bus left them; the others are as they were sent.
  typename detail::Wire<E>::Values values;

  explicit operator bool() const noexcept { return status == CallStatus::replied; }
};

}  // namespace ev

EVENTSYS_END_HEADER
