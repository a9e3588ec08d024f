// The bodies for port.hpp.
#pragma once

#include <mutex>

#include "port.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Port::Port(Bus& target, Transport& transport, std::size_t largest, std::size_t room,
                         const PeerLimits& limits)
    : bus(target), inbox_(transport.inbox_) {
  if (inbox_->has_link_) {
    inbox_.reset(new Inbox);
    bus.report("this transport already had a Link. Give each link a transport of its own.");
    return;
  }
  LinkCounts& links = open_state<LinkCounts>(*bus.core());
  open_state<Handling>(*bus.core());  // Now, so that no message is lost for want of it.
  {
    const std::lock_guard<std::mutex> lock(inbox_->mutex_);
    inbox_->room_ = room;
    inbox_->largest_ = largest;
    inbox_->quotas_.set_limits(limits);
  }
  if (has_peers()) static_cast<PeerTransport&>(transport).start(limits);
  inbox_->has_link_ = true;
  id_ = any_link + ++links.ever;
  ++links.open;
  closed_ = false;
}

EVENTSYS_IMPL Port::~Port() { close(); }

EVENTSYS_IMPL bool Port::close() noexcept {
  if (closed_) return false;
  closed_ = true;
  if (bus.is_open()) --find_state<LinkCounts>(*bus.core())->open;
  inbox_->change(
      [this] { inbox_->end(bus.is_open() ? "it was closed" : "its bus is gone", false); });
  if (inbox_->transport_ != nullptr) inbox_->transport_->close();
  return true;
}

EVENTSYS_IMPL void Port::forget(PeerId peer) const noexcept {
  inbox_->change([&] { inbox_->quotas_.forget(peer); });
}

EVENTSYS_IMPL bool Port::charge_bytes(PeerId peer, std::size_t bytes) const {
  const std::lock_guard<std::mutex> lock(inbox_->mutex_);
  return inbox_->quotas_.charge_bytes(peer, bytes);
}

EVENTSYS_IMPL bool Port::has_news() const {
  const std::lock_guard<std::mutex> lock(inbox_->mutex_);
  return inbox_->has_news();
}

EVENTSYS_IMPL bool Port::take_arrivals(Backlog& batch) const {
  const std::lock_guard<std::mutex> lock(inbox_->mutex_);
  batch.take_from(inbox_->waiting_);
  inbox_->quotas_.renew();
  inbox_->drops_.unseen = false;
  return inbox_->closed_;
}

EVENTSYS_IMPL void Port::drop_unreported() const noexcept {
  inbox_->change([this] { inbox_->drops_.add_unreported(); });
}

EVENTSYS_IMPL std::uint64_t Port::dropped() const noexcept {
  const std::lock_guard<std::mutex> lock(inbox_->mutex_);
  return inbox_->drops_.total();
}

EVENTSYS_IMPL std::string Port::take_drops() const {
  const std::lock_guard<std::mutex> lock(inbox_->mutex_);
  return inbox_->drops_.unreported() ? inbox_->drops_.take_report() : std::string();
}

EVENTSYS_IMPL std::string Port::take_failure() const {
  const std::lock_guard<std::mutex> lock(inbox_->mutex_);
  if (!closed_ || !inbox_->has_failure_to_report_) return std::string();
  inbox_->has_failure_to_report_ = false;
  return "a link has closed for good: " + inbox_->why_closed_ + ".";
}

}  // namespace detail
}  // namespace ev
