// The labels that a game gives its keys.
#include <stdexcept>

#include "inspecting.hpp"

namespace {

std::string orc_or_elf(MobId id) { return static_cast<int>(id) % 1000 == 7 ? "orc" : "elf"; }

TEST_F(Inspecting, LabelsKeysByTheirKindAndEvent) {
  inspector->label_keys<MobId>(orc_or_elf);
  inspector->label_keys<std::uint8_t, Pong, Chat>([](int) { return "Bell"; });
  bus.at(MobId{7}).post(Ping{});
  bus.at(7).post(Ping{});
  bus.at(7).post(Pong{});
  bus.at(263).post(Pong{});
  bus.at(MobId{7}).post(Pong{});
  screen.click("Posts");
  EXPECT_HOLDS(screen.text(),
               "\n1|Ping|7 orc|not exposed"
               "\n2|Ping|7|not exposed"
               "\n3|Pong|7 Bell|not exposed"
               "\n4|Pong|263|not exposed"
               "\n5|Pong|7 orc|not exposed\n");
  inspector->label_keys<int>([](int) { return "any"; });
  inspector->label_keys<MobId>(nullptr);
  EXPECT_HOLDS(screen.text(), "\n1|Ping|7|not exposed\n2|Ping|7 any|not exposed\n3|Pong|7 Bell|");
}

TEST_F(Inspecting, LabelsListenersTheLogAndAKeyThatWasTyped) {
  inspector->label_keys<MobId>(orc_or_elf);
  bus.at(MobId{7}).subscribe<Damage>(Ignore());
  screen.click("Damage");
  EXPECT_HOLDS(screen.text(), "\n7 orc|0|a function|");
  screen.click("Raise or post");
  screen.click("at no key");
  screen.type("8");
  EXPECT_HOLDS(screen.text(), "Damage at elf");
  screen.click("Raise");
  screen.click("Log");
  screen.click("8 elf");
  EXPECT_HOLDS(screen.text(), "Damage at key 8 (elf): raise from the inspector");
}

TEST_F(Inspecting, ShowsALabelAsTextAndSaysIfItThrew) {
  inspector->label_keys<int>([](int key) -> std::string {
    if (key == 1) throw std::out_of_range("no such entity");
    return key == 2 ? "a##b %s\nc" : std::string(1000000, 'x');
  });
  for (const int key : {1, 2, 3}) bus.at(key).post(Ping{});
  screen.click("Posts");
  EXPECT_HOLDS(
      screen.text(),
      "|1 (its label threw)|not exposed\n2|Ping|2 a##b %s\\x0ac|not exposed\n3|Ping|3 xxx");
}

TEST_F(Inspecting, FiltersByLabelsAndFollowsThoseThatChange) {
  int asked = 0;
  int shift = 0;
  inspector->label_keys<MobId>([&](MobId id) {
    return ++asked, orc_or_elf(static_cast<MobId>(static_cast<int>(id) + shift));
  });
  for (int id = 0; id < 5000; ++id) bus.at(static_cast<MobId>(id)).post(Ping{});
  bus.at(MobId{7}).subscribe<Damage>(Ignore());
  bus.at(MobId{8}).subscribe<Damage>(Ignore());
  screen.frames(3);
  EXPECT_EQ(asked, 0);
  screen.click("Posts");
  asked = 0;
  screen.frames(1);
  EXPECT_LT(asked, 100);
  screen.click("filter by key");
  screen.type("orc");
  EXPECT_HOLDS(screen.text(), "5 of 5000 posts");
  EXPECT_HOLDS(screen.text(), "\n4008|Ping|4007 orc|");
  shift = 1;
  screen.frames(65);
  EXPECT_HOLDS(screen.text(), "\n4007|Ping|4006 orc|");

  shift = 0;
  screen.click("Events");
  screen.click("Damage");
  screen.click("any key");
  screen.type("-orc");
  EXPECT_HOLDS(screen.text(), "\n8 elf|");
  EXPECT_LACKS(screen.text(), "7 orc");
  screen.click("Log");
  screen.click("filter by key");
  screen.type("orc");
  hit(1, MobId{7}), hit(2, MobId{8});
  for (int count = 0; count < 5000; ++count) bus.raise(Pong{});
  EXPECT_HOLDS(screen.text(), "|7 orc|amount: 1,");
  EXPECT_LACKS(screen.text(), "amount: 2,");
}

TEST_F(Inspecting, SurvivesALabelThatEndsWhatIsBeingDrawn) {
  for (const std::string tab : {"Damage", "Log", "Posts", "Timers"}) {
    for (const bool destroys : {false, true}) {
      std::unique_ptr<ev::Bus> brief(new ev::Bus());
      ev::Catalog its_catalog(*brief);
      ev::Timers timers(*brief);
      its_catalog.expose<Damage>();
      inspector.reset(new ev::Inspector(its_catalog));
      Damage damage;
      damage.source.assign(100, 's');
      for (int key = 0; key < 100; ++key) {
        brief->at(key).subscribe<Damage>(Ignore());
        brief->at(key).raise(damage);
        brief->at(key).post(damage);
        timers.at(key).after(second, damage);
      }
      screen.click(tab == "Damage" ? "Events" : tab);
      if (tab == "Damage") screen.click(tab);
      int asked = 0;
      inspector->label_keys<int>([&](int) {
        if (asked++ != 0) return "";
        inspector->draw();
        inspector->label_keys<int>(nullptr);
        brief->clear();
        brief->shrink_to_fit();
        if (destroys) brief.reset(), inspector.reset();
        return "";
      });
      screen.frames(2);
      EXPECT_EQ(asked, 1) << tab;
    }
  }
}

}  // namespace
