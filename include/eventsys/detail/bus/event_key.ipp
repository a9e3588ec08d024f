// The bodies for event_key.hpp.
#pragma once

#include "../../event_key.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL std::uint64_t fail_without_key() {
  fail(Error("this EventKey holds no key, so it has no value. Check has_value() first."));
}

}  // namespace detail
}  // namespace ev
