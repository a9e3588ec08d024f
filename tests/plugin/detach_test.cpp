#include <eventsys/mailbox.hpp>
#include <eventsys/routing.hpp>
#include <eventsys/timers.hpp>

#include "library.hpp"
#include "support/fixtures.hpp"

namespace {

class Detaching : public BusTest, public testing::WithParamInterface<const char*> {
 protected:
  Detaching() {
    bus.subscribe<HostWanted>([this](Host*& wanted) { wanted = &host; });
    bus.subscribe<Told>([this](const Told& told) { log += told.text; });
    bus.subscribe<Quoting>([this](const Quoting& event) { log += event.text; });
    plugin.load(GetParam());
  }

  void stop_and_unload() {
    plugin.call("plugin_stop", bus);
    plugin.unload();
    EXPECT_FALSE(Library::is_loaded(GetParam()));
  }

  void post_everywhere(const char* text) {
    bus.post(Quoting{text});
    timers.after(std::chrono::seconds(1), Told{text});
    sender.post(Told{text});
    mailbox.post(Quoting{text});
  }

  void run_frame() {
    bus.drain();
    timers.advance(std::chrono::seconds(5));
    mailbox.drain();
  }

  Library plugin;
  ev::Timers timers{bus};
  ev::Mailbox mailbox{bus};
  ev::Sender sender = mailbox.sender();
  Host host = {&timers, &mailbox, &sender, std::shared_ptr<Host::Owner>(new Host::Owner), 0, 0};
};

TEST_P(Detaching, EndsAllThatThePluginLeftAndNothingOfTheHosts) {
  const ev::Timers idle_timers(bus);
  const ev::Mailbox idle_mailbox(bus);
  const ev::Connection retention = bus.retain<Told>();
  post_everywhere("a");
  plugin.call("plugin_start", bus);
  post_everywhere("b");
  stop_and_unload();
  EXPECT_EQ(host.ended, 18U);

  run_frame();
  EXPECT_EQ(log, "abababab");
  int reply = 0;
  bus.raise<Asked>(0, reply);
  EXPECT_EQ(reply, 0);
  EXPECT_EQ(bus.subscriptions().size(), 3U);
  EXPECT_EQ(timers.pending(), 0U);
  EXPECT_TRUE(retention.connected());
  mailbox.post(Told{});
#if EVENTSYS_HAS_EXCEPTIONS
  EXPECT_THROW(bus.set_nesting_limit(0), ev::Error);
#endif
}

TEST_P(Detaching, EndsThePluginsAnyOfAndBubblingButNotTheHosts) {
  bus.at(0).subscribe<ev::AnyOf<Told, Quoting>>(note('0'));
  ev::bubble<Told>(bus,
                   [](ev::EventKey key) { return key == 1 ? ev::EventKey(0) : ev::EventKey(); });
  plugin.call("plugin_route", bus);
  stop_and_unload();
  EXPECT_EQ(host.ended, 3U);
  bus.at(1).raise(Told{"a"});
  bus.at(1).raise(Quoting{"b"});
  EXPECT_EQ(log, "0ab");
}

TEST_P(Detaching, LeavesTheRetainThatThePluginRepeated) {
  const ev::Connection retention = bus.retain<Quoting>(ev::per_key);
  plugin.call("plugin_retain", bus);
  stop_and_unload();
  bus.at(1).raise(Quoting{"a"});
  bus.subscribe<Quoting>(note('r'), ev::catch_up);
  EXPECT_EQ(log, "ar");
}

TEST_P(Detaching, LeavesNoHookOfTimersThatThePluginMade) {
  plugin.call("plugin_make_timers", bus);
  const std::unique_ptr<ev::Timers> orphaned(host.timers);
  stop_and_unload();
  EXPECT_EQ(bus.clear(), 3U);
}

TEST_P(Detaching, LeavesTheHostsHooks) {
  Errors errors(bus);
  mailbox.on_wake([this] { log += 'w'; });
  stop_and_unload();
  EXPECT_EQ(host.ended, 0U);
  mailbox.post(Told{});
  bus.set_nesting_limit(0);
  EXPECT_EQ(log, "w");
  EXPECT_EQ(errors.count(), 1U);
}

TEST_P(Detaching, EndsTheHostsExpiredListenerOfAnObjectThatThePluginMade) {
  plugin.call("plugin_make_owner", bus);
  bus.subscribe<Asked>(host.owner, &Host::Owner::answer);
  host.owner.reset();
  stop_and_unload();
  int reply = 0;
  bus.raise<Asked>(0, reply);
  EXPECT_EQ(reply, 0);
}

TEST_P(Detaching, HandlerOfThePluginsOwnPostMayUnloadIt) {
  for (int route = 0; route < 3; ++route) {
    if (route != 0) plugin.load(GetParam());
    plugin.call("plugin_post", bus);
    bus.subscribe<Quoting>([this] { stop_and_unload(); }, ev::once);
    EXPECT_EQ(route == 0   ? bus.drain()
              : route == 1 ? mailbox.drain()
                           : timers.advance(std::chrono::seconds(1)),
              1U);
    log.clear();
    run_frame();
    EXPECT_EQ(log, "");
  }
}

TEST_P(Detaching, AlsoEndsWhatDestructorsPostOrElseSaysSo) {
  Errors errors(bus);
  host.lives = 150;
  plugin.call("plugin_post_phoenix", bus);
  plugin.call("plugin_stop", bus);
  EXPECT_TRUE(errors.one_with("must not be unloaded"));
  stop_and_unload();
  EXPECT_EQ(host.ended, 51U);
  EXPECT_EQ(bus.pending() + errors.count(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Builds, Detaching,
                         testing::Values(HIDDEN_DETACHING_PLUGIN, VISIBLE_DETACHING_PLUGIN,
                                         HIDDEN_HEADER_ONLY_DETACHING_PLUGIN,
                                         VISIBLE_HEADER_ONLY_DETACHING_PLUGIN),
                         name_build);

}  // namespace
