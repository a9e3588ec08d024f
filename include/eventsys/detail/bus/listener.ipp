// The bodies for listener.hpp.
#pragma once

#include <utility>

#include "../../listener.hpp"

namespace ev {

EVENTSYS_IMPL void Listener::own(ScopedConnection connection) {
  detail::Handle& handle = connection.connection_.handle_;
  if (handle.remains() == nullptr) return;
  held_.reserve(*handle.source.get());
  handle.may_dangle = true;
  held_.add(std::move(handle));
}

}  // namespace ev
