// The bodies for transport.hpp.
#pragma once

#include "../../transport.hpp"

namespace ev {

EVENTSYS_IMPL Transport::Transport() : inbox_(new Inbox) { inbox_->transport_ = this; }

EVENTSYS_IMPL LocalPair::LocalPair() {
  first_.join(second_);
  second_.join(first_);
}

EVENTSYS_IMPL void LocalPair::End::join(const End& other) noexcept { peer_ = other.inbox(); }

EVENTSYS_IMPL void LocalPair::End::close() noexcept { peer_->close("its peer closed"); }

}  // namespace ev
