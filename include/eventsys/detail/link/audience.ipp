// The bodies for audience.hpp.
#pragma once

#include "../../audience.hpp"

namespace ev {

EVENTSYS_IMPL Audience::Audience(PeerId peer) noexcept : kind_(Kind::one), peer_(peer) {}

EVENTSYS_IMPL Audience Audience::others() noexcept { return Audience(Kind::others); }

EVENTSYS_IMPL Audience Audience::sender() noexcept { return Audience(Kind::sender); }

EVENTSYS_IMPL Audience::Audience(Kind kind) noexcept : kind_(kind) {}

EVENTSYS_IMPL Admission Admission::refuse(std::string why) {
  Admission refusal = false;
  refusal.why_ = std::move(why);
  return refusal;
}

}  // namespace ev
