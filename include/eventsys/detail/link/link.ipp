// The bodies for link.hpp.
#pragma once

#include "../../link.hpp"

namespace ev {

EVENTSYS_IMPL Link::Link(Bus& bus, Transport& transport, const LinkOptions& options)
    : state_(new detail::LinkState(bus, transport, options.limits, options.inbox_bytes,
                                   options.call_timeout, options.peer_limits)) {}

EVENTSYS_IMPL Link::~Link() { state_->abandon(); }

EVENTSYS_IMPL Recipients Link::to(Audience audience, Delivery delivery) {
  return Recipients(state_, std::move(audience), delivery);
}

EVENTSYS_IMPL std::size_t Link::poll() {
  return std::shared_ptr<detail::LinkState>(state_)->poll();
}

EVENTSYS_IMPL std::vector<PeerId> Link::peers() const {
  if (!is_open() || !state_->port.has_peers()) return std::vector<PeerId>();
  const std::vector<PeerId>* const replayed = state_->roster.listing.replayed();
  return replayed != nullptr ? *replayed : state_->roster.present();
}

EVENTSYS_IMPL void Link::admit(AdmissionHook hook) {
  const std::shared_ptr<detail::LinkState> state = state_;
  if (!state->is_open()) return;
  if (!hook) return state->bus.report("a null hook cannot admit peers.");
  if (!state->port.is_server()) return state->bus.report("only a server's link admits peers.");
  state->roster.hook = std::shared_ptr<const AdmissionHook>(new AdmissionHook(std::move(hook)));
}

EVENTSYS_IMPL bool Link::drop(PeerId peer, const std::string& why) {
  return state_->drop(peer, why);
}

EVENTSYS_IMPL void Link::close() { std::shared_ptr<detail::LinkState>(state_)->close(); }

}  // namespace ev
