#include "library.hpp"
#include "support/fixtures.hpp"

namespace {

struct Private {};

class Plugins : public BusTest, public testing::WithParamInterface<const char*> {
 protected:
  void load() { library.load(GetParam()); }
  void unload() { library.unload(); }
  bool is_loaded() const { return Library::is_loaded(GetParam()); }
  void call(const char* name) { library.call(name, bus); }

  Library library;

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

TEST_P(Plugins, ThatRepeatTheHostsRetainNeitherEndItNorStayInIt) {
  for (const char* function : {"plugin_retain_while_started", "plugin_retain"}) {
    const ev::ScopedConnection retention = bus.retain<Quoting>();
    load();
    call(function);
    bus.at(1).raise(Quoting{"a"});
    call("plugin_stop");
    unload();
    ASSERT_FALSE(is_loaded());
    bus.at(2).raise(Quoting{"b"});
    bus.subscribe<Quoting>([this](const Quoting& event) { log += event.text; }, ev::catch_up)
        .disconnect();
  }
  bus.subscribe<Quoting>(note('x'), ev::catch_up);
  EXPECT_EQ(log, "abab");
}

TEST_P(Plugins, AgreeWithTheHostOnKindsOfKey) {
  load();
  bus.at(Side::left).subscribe<Told>(note('x'));
  bus.at(0).subscribe<Told>(note('a'));
  call("plugin_clear_left");
  unload();
  bus.at(0).raise(Told{});
  EXPECT_EQ(log, "a");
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

INSTANTIATE_TEST_SUITE_P(Builds, Plugins,
                         testing::Values(HIDDEN_PLUGIN, VISIBLE_PLUGIN, HIDDEN_HEADER_ONLY_PLUGIN,
                                         VISIBLE_HEADER_ONLY_PLUGIN),
                         name_build);

struct Reloading : BusTest {
  Reloading() {
    bus.subscribe<Told>([this](const Told& told) { log += told.text; });
  }
  Errors errors{bus};
};

TEST_F(Reloading, ChangedEventsThatNothingElseUsesAreAccepted) {
  const char* first_name = nullptr;
  for (const char* path : {FIRST_VERSION, SECOND_VERSION, FIRST_VERSION, SECOND_VERSION}) {
    Library plugin;
    plugin.load(path);
    log.clear();
    plugin.call("plugin_start", bus);
    plugin.call("plugin_post", bus);
    EXPECT_EQ(bus.drain(), 3U);
    EXPECT_EQ(log, "item own dropped ");
    if (first_name == nullptr) first_name = bus.subscriptions().back().event.name;
    plugin.call("plugin_stop", bus);
    plugin.unload();
    ASSERT_FALSE(Library::is_loaded(path));
  }
  EXPECT_EQ(errors.count(), 0U);
  EXPECT_STREQ(first_name, "Dropped");
}

TEST_F(Reloading, TwoVersionsInUseAtOnceAreAnErrorAlsoBehindAReference) {
  for (const char* use : {"plugin_start", "plugin_post"}) {
    ev::Bus own;
    Errors own_errors(own);
    Library first;
    Library second;
    first.load(FIRST_VERSION);
    second.load(SECOND_VERSION);
    first.call(use, own);
    const std::size_t before = own.pending();
    second.call("plugin_post", own);
    EXPECT_EQ(own_errors.count(), 2U) << use;
    EXPECT_EQ(own.pending(), before + 1) << use;
    own.drain();
    first.call("plugin_stop", own);
    first.unload();
    second.unload();
  }
}

TEST_F(Reloading, IncompleteTypeBehindAReferenceAgreesWithAny) {
  bus.subscribe<Entered>([this](const World&) { log += 'w'; });
  Library plugin;
  plugin.load(SECOND_VERSION);
  plugin.call("plugin_enter_world", bus);
  plugin.unload();
  EXPECT_EQ(log, "w");
  EXPECT_EQ(errors.count(), 0U);
}

}  // namespace
