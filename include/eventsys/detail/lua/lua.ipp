// The bodies for lua.hpp.
#pragma once

#include <string>
#include <utility>

#include "../../lua.hpp"
#include "setup.hpp"

namespace ev {

EVENTSYS_IMPL LuaHost::LuaHost(Catalog& catalog, lua_State* state,
                               std::unique_ptr<detail::lua::Clock> clock)
    : host_(new detail::lua::Host(detail::Access::state(catalog), state, std::move(clock))) {
  const std::string failure = detail::lua::set_up(*host_);
  if (failure.empty()) return;
  host_->close();
  host_->catalog->bus.report("a LuaHost could not be set up: " + failure + ".");
}

}  // namespace ev
