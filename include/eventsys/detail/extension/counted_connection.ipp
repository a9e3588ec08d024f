// The bodies for counted_connection.hpp.
#pragma once

#include <new>

#include "../engine/removal.hpp"
#include "counted_connection.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL CountedConnection::~CountedConnection() {
  if (signal_ == nullptr) return;
  const Hold hold(*signal_);
  signal_->stage = Stage::closing;
  remove_all(*signal_, true);
  signal_->stage = Stage::closed;
  --signal_->holds;
}

EVENTSYS_IMPL Connection CountedConnection::open(const Connection& target) {
  signal_ = ::new (allocate(nullptr, sizeof(Signal))) Signal;
  signal_->pool.reserve();
  Relay* const relay = new_box<Relay>(nullptr, Access::handle(target));
  const SubscriptionId attached = attach_box(*signal_, *relay);
  release(relay);
  return Access::make<Connection>(Handle(*signal_, attached));
}

}  // namespace detail
}  // namespace ev
