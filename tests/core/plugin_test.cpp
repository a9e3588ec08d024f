#if defined(_WIN32)
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "plugin_api.hpp"
#include "support/fixtures.hpp"

namespace {

struct Private {};

class Plugins : public BusTest, public testing::WithParamInterface<const char*> {
 protected:
#if defined(_WIN32)
  void load() { ASSERT_NE(library_ = LoadLibraryA(GetParam()), nullptr); }
  void unload() { FreeLibrary(library_); }
  bool is_loaded() const { return GetModuleHandleA(GetParam()) != nullptr; }
  void* find(const char* name) { return reinterpret_cast<void*>(GetProcAddress(library_, name)); }
  HMODULE library_ = nullptr;
#else
  void load() { ASSERT_NE(library_ = dlopen(GetParam(), RTLD_NOW), nullptr) << dlerror(); }
  void unload() { dlclose(library_); }
  bool is_loaded() const {
    void* again = dlopen(GetParam(), RTLD_NOW | RTLD_NOLOAD);
    return again != nullptr && dlclose(again) == 0;
  }
  void* find(const char* name) { return dlsym(library_, name); }
  void* library_ = nullptr;
#endif

  void call(const char* name) { reinterpret_cast<PluginCall*>(find(name))(bus); }

  int ask(int question) {
    int reply = -1;
    bus.raise<Asked>(question, reply);
    return reply;
  }
};

TEST_P(Plugins, ShareEventsAndLeaveNothingBehind) {
  for (int round = 0; round < 3; ++round) {
    load();
    call("plugin_start");
    const ev::ScopedConnection told = bus.subscribe<Told>([&](const Told& e) { log = e.text; });
    const ev::ScopedConnection namesake = bus.subscribe<Private>(note('x'));
    EXPECT_EQ(ask(21), 42);  // A plugin that stayed loaded would remember the last round.
    EXPECT_EQ(bus.drain(), 2U);
    EXPECT_EQ(log, "hello from a plugin, at some length");
    call("plugin_stop");
    unload();
    ASSERT_FALSE(is_loaded());

    EXPECT_EQ(ask(21), -1);
    std::string names;
    for (const ev::EventInfo& event : bus.events()) names += event.name;
    EXPECT_NE(names.find("Asked"), std::string::npos);
    EXPECT_EQ(bus.subscriptions().size(), 2U);
  }
}

TEST_P(Plugins, MayBeUnloadedByAHandlerOfTheirEvent) {
  load();
  call("plugin_start");
  bus.drain();
  bus.subscribe<Asked>(
      [&](int, int&) {
        call("plugin_stop");
        unload();
      },
      ev::priority(1));
  EXPECT_EQ(ask(1), -1);
  EXPECT_FALSE(is_loaded());
}

TEST_P(Plugins, FreeTheirOwnDefaultBus) {
  load();
  call("plugin_use_own_bus");
  unload();
  EXPECT_FALSE(is_loaded());
}

TEST_P(Plugins, OneNameWithTwoLayoutsIsAnError) {
  Errors errors(bus);
  bus.subscribe<Grown>(note('g'));
  bus.subscribe<Retyped>(note('r'));
  load();
  call("plugin_misuse");
  unload();
  EXPECT_EQ(errors.count(), 3U);
  EXPECT_EQ(bus.pending(), 0U);
  EXPECT_EQ(log, "");
  EXPECT_EQ(bus.listener_count<Retyped>(), 1U);
}

INSTANTIATE_TEST_SUITE_P(Visibility, Plugins, testing::Values(HIDDEN_PLUGIN, VISIBLE_PLUGIN),
                         [](const testing::TestParamInfo<const char*>& plugin) {
                           return plugin.index == 0 ? "Hidden" : "Default";
                         });

}  // namespace
