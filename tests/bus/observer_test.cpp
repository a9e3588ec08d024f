// The observer interface, and what a bus tells about itself.
#include <eventsys.h>

#include <eventsys/testing.hpp>
#include <functional>
#include <set>

#include "support/traced.hpp"

namespace world {
struct Door {
  struct Opened {};
  DECLARE_EVENT_TRAIT(Used, int);
};
template <class... T>
struct Changed {};
enum class Weather { rain };
}  // namespace world

namespace {

struct Hidden {};

/// Writes down each call.
struct Diary : ev::Observer {
  explicit Diary(ev::Bus& bus) : watching(bus.observe(*this)) {}

  void on_subscribe(const ev::SubscriptionInfo& s) noexcept override { add("+", s.event.name); }
  void on_unsubscribe(const ev::SubscriptionInfo& s) noexcept override { add("-", s.event.name); }
  void on_raise_begin(const ev::RaiseInfo& raise) noexcept override {
    raises.push_back(raise);
    add("(", raise.event.name);
  }
  void on_raise_end(const ev::RaiseInfo&, ev::Outcome o) noexcept override { add(mark(o), ")"); }
  void on_handler_begin(const ev::SubscriptionInfo& s) noexcept override {
    add("[", std::to_string(s.where.line));
  }
  void on_handler_end(ev::Outcome outcome) noexcept override { add(mark(outcome), "]"); }
  void on_post(const ev::PostInfo& post) noexcept override {
    posts.push_back(post);
    add("post", std::to_string(post.id));
  }
  void on_post_end(std::uint64_t post) noexcept override { add("end", std::to_string(post)); }
  void on_drain(ev::Route route) noexcept override {
    add(route == ev::Route::queue ? "drain" : "mail", "");
  }

  static const char* mark(ev::Outcome outcome) {
    return outcome == ev::Outcome::passed ? "" : outcome == ev::Outcome::stopped ? "stop" : "threw";
  }
  void add(const char* first, const std::string& rest) {
    text += (text.empty() ? "" : " ") + (first + rest);
    if (after_each) after_each();
  }

  std::string text;
  std::vector<ev::RaiseInfo> raises;
  std::vector<ev::PostInfo> posts;
  std::function<void()> after_each;
  ev::ScopedConnection watching;
};

using Observers = TracedBus;

TEST_F(Observers, SeeRaisesAndHandlersProperlyNested) {
  listen<Ping>(1, [&](const Ping&) { bus.raise(Pong{}); });
  listen<Ping>(2, [](const Ping&) { return ev::Flow::stop; });
  listen<Ping>(3);
  const Diary diary(bus);
  EXPECT_TRUE(bus.raise(Ping{}));
  EXPECT_EQ(diary.text, "(Ping [1 (Pong ) ] [2 stop] stop)");
}

TEST_F(Observers, SeeEachListenerOfOneTypeByItself) {
  for (int line = 1; line <= 3; ++line) listen<Ping>(line, note('a'));
  const Diary diary(bus);
  bus.raise(Ping{});
  EXPECT_EQ(diary.text, "(Ping [1 ] [2 ] [3 ] )");
  EXPECT_EQ(log, "aaa");
}

TEST_F(Observers, SeeHandlersBesideSpiesThatDoNot) {
  listen<Ping>(1, note('a'));
  const ev::Spy<Ping> earlier(bus);
  Diary diary(bus);
  const ev::Spy<Ping> later(bus);
  bus.raise(Ping{});
  EXPECT_EQ(diary.text, "(Ping [1 ] )");
  diary.watching.disconnect();
  bus.raise(Ping{});
  EXPECT_EQ(log, "aa");
  EXPECT_EQ(earlier.count() + later.count(), 4U);
}

TEST_F(Observers, SeeSubscriptionsBeginAndEndAlsoWithTheBus) {
  std::unique_ptr<ev::Bus> doomed(new ev::Bus);
  const Diary diary(*doomed);
  doomed->subscribe<Ping>(Ignore()).disconnect();
  doomed->subscribe<Ping>(Ignore(), ev::once, ev::SourceLocation{"", 4});
  doomed->raise(Ping{});
  doomed->subscribe<Pong>(Ignore());
  doomed->post(Pong{});
  doomed.reset();
  EXPECT_EQ(diary.text, "+Ping -Ping +Ping (Ping [4 -Ping ] ) +Pong post1 -Pong end1");
  EXPECT_FALSE(diary.watching.connected());
}

TEST_F(Observers, LearnTheKeyRouteAndPayloadOfARaise) {
  const Diary diary(bus);
  const Ping ping = {5};
  bus.retain<Ping>();
  bus.at(7).raise(ping);
  bus.subscribe<Ping>(Ignore(), ev::catch_up);
  ASSERT_EQ(diary.raises.size(), 2U);
  EXPECT_EQ(diary.raises[0].key, ev::EventKey(7));
  EXPECT_EQ(diary.raises[0].route, ev::Route::direct);
  EXPECT_EQ(diary.raises[0].payload, &ping);
  EXPECT_EQ(diary.raises[1].route, ev::Route::retained);
}

TEST_F(Observers, MayEndARetentionThatASubscriberIsAboutToCatchUpWith) {
  const ev::Connection retention = bus.retain<Ping>();
  bus.raise(Ping{});
  Diary diary(bus);
  diary.after_each = [&] { retention.disconnect(); };
  EXPECT_TRUE(bus.subscribe<Ping>(note('a'), ev::catch_up).connected());
  EXPECT_EQ(log, "");
}

TEST_F(Observers, FollowEachPostToItsEnd) {
  bus.post(Pong{});
  const Diary diary(bus);
  bus.post(Ping{});
  bus.post_latest(Ping{});
  bus.post_latest(Ping{});
  bus.drain();
  EXPECT_EQ(diary.text, "post1 post2 post3 end2 drain (Pong ) (Ping ) end1 (Ping ) end3");
  ASSERT_EQ(diary.raises.size(), 3U);
  EXPECT_EQ(diary.raises[0].post, 0U);
  EXPECT_EQ(diary.raises[2].post, 3U);
  EXPECT_EQ(diary.raises[2].route, ev::Route::queue);
}

TEST_F(Observers, SeeTimersAndSendsAsPosts) {
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  const Diary diary(bus);
  const ev::Timer timer = timers.every<Ping>(second, 0);
  timers.advance(2 * second);
  timer.cancel();
  mailbox.sender().post(Pong{});
  mailbox.drain();
  EXPECT_EQ(diary.text, "post1 (Ping ) (Ping ) end1 mail post2 (Pong ) end2");
  ASSERT_EQ(diary.posts.size(), 2U);
  EXPECT_EQ(diary.posts[0].route, ev::Route::timer);
  EXPECT_EQ(diary.posts[1].route, ev::Route::mailbox);
  EXPECT_EQ(diary.posts[1].sender, 1U);
}

TEST_F(Observers, AttachedInsideAHandlerSeeOnlyLaterRaises) {
  std::vector<std::unique_ptr<Diary>> diaries;
  listen<Ping>(1, [&](const Ping&) {
    diaries.emplace_back(new Diary(bus));
    bus.raise(Pong{});
  });
  listen<Ping>(2);
  bus.raise(Ping{});
  bus.raise(Ping{});
  EXPECT_EQ(diaries[0]->text, "(Pong ) (Ping [1 (Pong ) ] [2 ] )");
  EXPECT_EQ(diaries[1]->text, "(Pong )");
}

TEST_F(Observers, DetachedInsideAHandlerHearNoMoreWhileOthersGoOn) {
  for (const int newcomers : {0, 20}) {  // Many make the bus move its list of observers.
    Diary leaving(bus);
    const Diary staying(bus);
    std::vector<std::unique_ptr<Diary>> others;
    const ev::ScopedConnection held = listen<Ping>(1, [&](const Ping&) {
      for (int count = 0; count < newcomers; ++count) others.emplace_back(new Diary(bus));
      leaving.watching.disconnect();
    });
    bus.raise(Ping{});
    EXPECT_EQ(leaving.text, "+Ping (Ping [1");
    EXPECT_EQ(staying.text, "+Ping (Ping [1 ] )");
  }
}

TEST_F(Observers, MayDetachOneAnother) {
  listen<Ping>(1);
  Diary first(bus);
  Diary next(bus);
  first.after_each = [&] { next.watching.disconnect(); };
  bus.raise(Ping{});
  EXPECT_EQ(first.text, "(Ping [1 ] )");
  EXPECT_EQ(next.text, "");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Observers, GetEveryEndWhenAHandlerThrows) {
  listen<Ping>(1, [&](const Ping&) { bus.raise(Pong{}); });
  listen<Pong>(2, [](const Pong&) { throw 1; });
  const Diary diary(bus);
  bus.post(Ping{});
  EXPECT_THROW(bus.drain(), int);
  EXPECT_EQ(diary.text, "post1 drain (Ping [1 (Pong [2 threw] threw) threw] threw) end1");
}
#endif

using Listing = TracedBus;

TEST_F(Listing, EverySubscribeFormKnowsItsFileAndLine) {
  const ev::ScopedDefaultBus fresh;
  Ear ear;
  const int first = __LINE__ + 1;
  ev::default_bus().subscribe<Ping>(Ignore());
  ev::default_bus().subscribe<Ping>(&ear, &Ear::ping);
  ev::default_bus().at(1).subscribe<Ping>(Ignore(), ev::once);
  ev::subscribe_event<Ping>(Ignore());
  ev::subscribe_event<Ping>(&ear, &Ear::ping);
  ev::EventSystem::Instance().SubscribeToEvent<Ping>(Ignore());
  ev::EventSystem::Instance().SubscribeToEvent<Ping>(&ear, &Ear::ping);
  std::set<int> lines;
  for (const ev::SubscriptionInfo& subscription : ev::default_bus().subscriptions()) {
    EXPECT_STREQ(subscription.where.file, __FILE__);
    lines.insert(subscription.where.line - first);
  }
  EXPECT_EQ(lines, (std::set<int>{0, 1, 2, 3, 4, 5, 6}));
}

TEST_F(Listing, HoldsLiveSubscriptionsAloneInCallingOrder) {
  Ear ear;
  const Diary not_listed(bus);
  bus.retain<Ping>();
  bus.at(9).subscribe<Ping>(Ignore(), ev::once);
  bus.at(9).subscribe<Ping>(Ignore()).disconnect();
  bus.at(9).subscribe<Ping>(&ear, &Ear::ping, ev::priority(3));
  const std::vector<ev::SubscriptionInfo> all = bus.subscriptions();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].object, &ear);
  EXPECT_EQ(all[0].priority, 3);
  EXPECT_FALSE(all[0].once);
  EXPECT_EQ(all[1].object, nullptr);
  EXPECT_TRUE(all[1].once);
  EXPECT_EQ(all[1].key, ev::EventKey(9));
  EXPECT_NE(all[0].id, all[1].id);
  ASSERT_EQ(bus.events().size(), 1U);
  EXPECT_EQ(all[0].event.id, bus.events()[0].id);
}

template <class E>
std::string listed_name() {
  ev::Bus bus;
  bus.subscribe<E>(Ignore());
  return bus.events().at(0).name;
}

TEST_F(Listing, EventNamesReadAsWritten) {
  struct Local {};
  EXPECT_EQ(listed_name<Ping>(), "Ping");
  EXPECT_EQ(listed_name<Hidden>(), "Hidden");
  EXPECT_EQ(listed_name<Local>(), "Local");
  EXPECT_EQ(listed_name<world::Weather>(), "world::Weather");
  EXPECT_EQ(listed_name<world::Door::Opened>(), "world::Door::Opened");
  EXPECT_EQ(listed_name<world::Door::Used>(), "world::Door::Used");
  EXPECT_EQ(listed_name<world::Changed<world::Changed<Hidden>>>(),
            "world::Changed<world::Changed<Hidden>>");
  EXPECT_EQ(listed_name<world::Changed<unsigned long>>(), "world::Changed<unsigned long>");
}

}  // namespace
