// Compiles only with each component's flags, and links only with their libraries.
#include <eventsys/enet.hpp>
#include <eventsys/inspector.hpp>
#include <eventsys/lua.hpp>
#include <eventsys/nats.hpp>
#include <eventsys/record.hpp>

int main() {
  enet_time_get();
  lua_close(luaL_newstate());
  ImGui::DestroyContext(ImGui::CreateContext());
  return nats_GetVersionNumber() == NATS_VERSION_NUMBER ? 0 : 1;
}
