// The names and lines that the tracer gets from addr2line, and what it shows without one.
#include <dlfcn.h>

#include <cstdlib>

#include "programs.hpp"
#include "timeline.hpp"

struct Handover {};

struct Turret {
  virtual ~Turret() = default;
  void aim(const Ping&) { ++calls; }
  void fire() const {}
  virtual void reload(const Ping&) { --calls; }
  int calls = 0;
};

template <class Ammunition, int Rounds>
struct Magazine {
  void count(const Ping&) {}
};

void sound_alarm(const Ping&) {}

namespace {

/// While it lives, tracers run `program` in place of addr2line.
struct OtherSymboliser {
  explicit OtherSymboliser(const std::string& program) {
    setenv("EVENTSYS_ADDR2LINE", program.c_str(), 1);
  }
  ~OtherSymboliser() { unsetenv("EVENTSYS_ADDR2LINE"); }
};

struct HandlerNames : TracedBus {
  HandlerNames() {
    bus.subscribe<Ping>(&turret, &Turret::aim, {}, {__FILE__, 2});
    bus.subscribe<Ping>(&turret, &Turret::fire, {}, {__FILE__, 3});
    bus.subscribe<Ping>(&turret, &Turret::reload, {}, {__FILE__, 4});
    bus.subscribe<Ping>(&sound_alarm, {}, {__FILE__, 5});
    bus.subscribe<Ping>([] {}, {}, {__FILE__, 6});
    bus.subscribe<Ping>(&magazine, &Magazine<int, 6>::count, {}, {__FILE__, 7});
    bus.raise(Ping{});
  }

  ev::Tracer tracer{bus};
  Turret turret;
  Magazine<int, 6> magazine;
};

TEST_F(HandlerNames, AreTheClassAndTheMethodWhereThatIsKnown) {
  EXPECT_EQ(Timeline(tracer).outline,
            "Ping(names_test.cpp:2 (Turret::aim)()"
            "names_test.cpp:3 (Turret::fire)()names_test.cpp:4 (Turret)()"
            "names_test.cpp:5 (sound_alarm)()names_test.cpp:6()"
            "names_test.cpp:7 (Magazine<int, 6>::count)())");
  EXPECT_HOLDS(report_of(tracer), "names_test.cpp:3 (Turret::fire)");
  EXPECT_HOLDS(dot_of(tracer), "Turret::fire\\nnames_test.cpp:3");
}

TEST_F(HandlerNames, KeepWhatTheCompilerTellsWithoutASymboliser) {
  const OtherSymboliser none("");
  const std::string outline = Timeline(tracer).outline;
  EXPECT_HOLDS(outline, "names_test.cpp:2 (Turret)()");
  EXPECT_HOLDS(outline, "names_test.cpp:5()");
}

struct OutsideCall : TracedBus {
  OutsideCall() {
    listen<Ping>(1, [this](const Ping&) { causes = causes_of(tracer); });
  }

  static std::string here(int line) { return "names_test.cpp:" + std::to_string(line) + " ("; }

  /// Runs the command that the manual gives, on the last line of the causes.
  std::string looked_up_by_hand() const {
    const std::size_t module = causes.rfind(" from ") + 6;
    const std::size_t plus = causes.find("+0x", module);
    if (plus == std::string::npos)
      return "no offset in " + std::to_string(causes.size()) + " bytes";
    const std::string offset =
        causes.substr(plus + 1, causes.find_first_of(" \n", plus) - plus - 1);
    return output_of("'" ADDR2LINE "' -Cfpie '" + causes.substr(module, plus - module) + "' " +
                     offset);
  }

  ev::Tracer tracer{bus};
  std::string causes;
};

TEST_F(OutsideCall, IsNamedByTheLineThatRaisedOrPosted) {
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  bus.raise(Ping{});
  EXPECT_HOLDS(causes, here(__LINE__ - 1));
  bus.post(Ping{});
  bus.drain();
  EXPECT_HOLDS(causes, here(__LINE__ - 2));
  bus.at(1).post(Ping{});
  bus.drain();
  EXPECT_HOLDS(causes, here(__LINE__ - 2));
  bus.post_latest(Ping{});
  bus.drain();
  EXPECT_HOLDS(causes, here(__LINE__ - 2));
  timers.after<Ping>(second, 0);
  timers.advance(second);
  EXPECT_HOLDS(causes, here(__LINE__ - 2));
  mailbox.sender().post(Ping{});
  mailbox.drain();
  EXPECT_HOLDS(causes, here(__LINE__ - 2));
  bus.raise(Pong{});
  EXPECT_HOLDS(report_of(tracer), here(__LINE__ - 1));
}

TEST_F(OutsideCall, IsAModuleAndAnOffsetWithoutASymboliser) {
  const ScratchFile missing("it's $(missing)");
  const auto check = [this](int line) {
    EXPECT_HOLDS(looked_up_by_hand(), "names_test.cpp:" + std::to_string(line));
  };
  {
    const OtherSymboliser none("");
    bus.raise(Ping{});
    check(__LINE__ - 1);
  }
  const OtherSymboliser broken(missing.path);
  bus.raise(Ping{});
  check(__LINE__ - 1);
}

struct PluginCall : OutsideCall {
  PluginCall() {
    output_of("cp '" PLUGIN "' \"" + copy.path + "\"");
    listen<Handover>(2, [this](const Handover&) { bus.post(Ping{}); });
  }

  void run_and_unload(const std::string& path) {
    void* plugin = dlopen(path.c_str(), RTLD_NOW);
    ASSERT_NE(plugin, nullptr) << dlerror();
    reinterpret_cast<void (*)(ev::Bus&)>(dlsym(plugin, "plugin_run"))(bus);
    dlclose(plugin);
    ASSERT_EQ(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
  }

  const ScratchFile copy{"a mod's; copy.so"};
};

// The second plugin is a copy of the first, so it is likely to be loaded at the same address.
TEST_F(PluginCall, IsNamedAfterItsPluginIsUnloaded) {
  for (const std::string& path : {std::string(PLUGIN), copy.path}) {
    run_and_unload(path);
    bus.drain();
    EXPECT_HOLDS(causes, "plugin.cpp:15 (plugin_run)\n");
  }
  EXPECT_HOLDS(dot_of(tracer), "Visitor::hear\\nplugin.cpp:13\\n2 subscriptions");
  EXPECT_HOLDS(Timeline(tracer).outline, "FromPlugin(plugin.cpp:13 (Visitor::hear)())");
}

TEST_F(PluginCall, IsNotLookedUpInAFileThatWasRebuilt) {
  run_and_unload(copy.path);
  output_of("touch -d tomorrow \"" + copy.path + "\"");
  bus.drain();
  EXPECT_HOLDS(causes, "copy.so+0x");
}

}  // namespace
