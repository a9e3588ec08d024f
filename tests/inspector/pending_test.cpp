// The tables of pending posts and timers.
#include "inspecting.hpp"

namespace {

TEST_F(Inspecting, ListsPendingPostsInOrderOfDeliveryAlsoThoseMadeBeforeIt) {
  inspector.reset();
  bus.post_latest<Chat>(1, "replaced");
  bus.at(7).post<Chat>(2, "100%s ##x");
  bus.at(9).post(Pong{});
  bus.post_latest<Chat>(3, "latest");
  bus.post(Ping{});
  bus.at(9).clear();
  inspector.reset(new ev::Inspector(catalog));
  bus.at(8).post_latest(Damage());
  screen.click("Posts");
  EXPECT_HOLDS(screen.text(),
               "4 posts, in order of delivery\nPlace|Event|Key|Fields"
               "\n1|Chat|7|2, \"100%s ##x\""
               "\n2|Chat|3, \"latest\""
               "\n3|Ping|not exposed"
               "\n4|Damage|8|amount: 1, source: \"\"\n");
  listen<Ping>(1, [this] { log = screen.text(); });
  bus.drain();
  EXPECT_HOLDS(log, "Fields\n1|Damage|8|");
  EXPECT_HOLDS(screen.text(), "0 posts");
}

TEST_F(Inspecting, ListsTheTimersOfEveryClockSoonestFirst) {
  inspector.reset();
  ev::Timers game(bus);
  const ev::Mailbox no_clock(bus);
  std::unique_ptr<ev::Timers> menu(new ev::Timers(bus));
  game.at(7).every<Chat>(3 * second, 1, "tick");
  game.after(second, Pong{}).pause();
  game.after(second, Ping{}).cancel();
  menu->after(std::chrono::hours::max(), Pong{});
  menu->every(std::chrono::microseconds(250), Ping{});
  inspector.reset(new ev::Inspector(catalog));
  game.advance(std::chrono::milliseconds(3500));
  screen.click("Timers");
  EXPECT_HOLDS(screen.text(),
               "Paused\n2|Ping|not exposed|0.250 ms|0.250 ms"
               "\n1|Chat|7|1, \"tick\"|2.500 s|3.000 s"
               "\n2|Pong|not exposed|never"
               "\n1|Pong|not exposed|1.000 s|paused\n");
  menu.reset();
  EXPECT_HOLDS(screen.text(), "2 timers");
}

TEST_F(Inspecting, DrawsOnlyThePostsAndTimersThatShowAndFiltersThem) {
  const int count = 5000;
  ev::Timers timers(bus);
  for (int at = 0; at < count; ++at) {
    const int key = at * 7 % count;
    bus.at(at).post(Ping{});
    timers.at(key).after(key * second, Ping{});
  }
  bus.at(700).post(Pong{});
  screen.click("Timers");
  EXPECT_HOLDS(screen.text(),
               "Paused\n1|Ping|0|not exposed|0.000 s\n1|Ping|1|not exposed|1.000 s\n");
  EXPECT_LT(ImGui::GetDrawData()->TotalVtxCount, 10000);
  screen.scroll_to_end("Ping");
  std::string last_rows;
  for (int key = count - 30; key < count; ++key)
    last_rows +=
        "\n1|Ping|" + std::to_string(key) + "|not exposed|" + std::to_string(key) + ".000 s";
  EXPECT_HOLDS(screen.text(), last_rows);

  screen.click("Posts");
  screen.scroll_to_end("Ping");
  EXPECT_HOLDS(screen.text(), "\n5000|Ping|4999|not exposed\n5001|Pong|700|");
  screen.click("filter by key");
  screen.type("700");
  EXPECT_HOLDS(screen.text(), "Fields\n701|Ping|700|not exposed\n5001|Pong|700|");
  screen.click("filter by name");
  screen.type("-ping");
  EXPECT_HOLDS(screen.text(), "1 of 5001 posts");
}

}  // namespace
