// Calls into each component, so it needs their flags, their libraries and their dependencies.
#include <imgui.h>
#include <nats/nats.h>

#include <cstdio>
#include <eventsys/enet.hpp>
#include <eventsys/inspector.hpp>
#include <eventsys/lua.hpp>
#include <eventsys/nats.hpp>
#include <eventsys/record.hpp>
#include <sstream>

struct Hit {
  int amount;
  EVENTSYS_FIELDS(amount);
};

namespace {

bool records(ev::Bus& bus) {
  std::stringstream file;
  ev::Recorder recorder(bus, file, ev::exact);
  recorder.close();
  return !file.str().empty();
}

bool listens(ev::Bus& bus) {
  ev::EnetServerOptions options;
  options.address = "127.0.0.1";
  ev::EnetServer server(options);
  ev::Link link(bus, server);
  link.poll();
  return server.port() != 0 && link.is_open();
}

bool refuses_nats_without_url() {
  try {
    const ev::NatsTransport nats{ev::NatsOptions()};
  } catch (const ev::Error&) {
    return nats_GetVersionNumber() == NATS_VERSION_NUMBER;
  }
  return false;
}

bool hears_script(ev::Bus& bus, ev::Catalog& catalog) {
  int heard = 0;
  const ev::ScopedConnection hearing =
      bus.subscribe<Hit>([&heard](const Hit& hit) { heard = hit.amount; });
  lua_State* const lua = luaL_newstate();
  {
    const ev::LuaHost host(catalog, lua);
    if (luaL_dostring(lua, "events.raise('Hit', {amount = 5})")) std::puts(lua_tostring(lua, -1));
  }
  lua_close(lua);
  return heard == 5;
}

bool draws(ev::Catalog& catalog) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.DisplaySize = ImVec2(800, 600);
  unsigned char* pixels = nullptr;
  int size = 0;
  io.Fonts->GetTexDataAsAlpha8(&pixels, &size, &size);
  ev::Inspector inspector(catalog);
  for (int frame = 0; frame < 2; ++frame) {  // A new window is hidden in its first frame.
    ImGui::NewFrame();
    inspector.draw();
    ImGui::Render();
  }
  const bool drew = ImGui::GetDrawData()->TotalVtxCount > 0;
  ImGui::DestroyContext();
  return drew;
}

}  // namespace

int main() {
  ev::Bus bus;
  ev::Catalog catalog(bus);
  catalog.expose<Hit>();
  std::printf("wire %d, enet %d, nats %d, lua %d, inspector %d\n", records(bus), listens(bus),
              refuses_nats_without_url(), hears_script(bus, catalog), draws(catalog));
}
