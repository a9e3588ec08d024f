// The tracer's graph as dot lays it out, and the files that the arena writes.
#include <fstream>
#include <set>

#include "programs.hpp"
#include "timeline.hpp"

namespace {

/// The text that dot draws for a node or an edge, with `|` between lines.
std::string drawn_label(const nlohmann::json& item) {
  std::string label;
  for (const nlohmann::json& step : item.value("_ldraw_", nlohmann::json::array())) {
    if (step.at("op") == "T") label += (label.empty() ? "" : "|") + step.value("text", "");
  }
  return label;
}

using Arcs = std::multiset<std::string>;

/// The edges of a graph as dot lays it out: `tail - label-> head`.
Arcs arcs_in(const std::string& dot) {
  const ScratchFile file("input.dot");
  std::ofstream(file.path) << dot;
  const nlohmann::json graph =
      nlohmann::json::parse(output_of("'" DOT "' -Tjson " + file.quoted()));
  Arcs arcs;
  for (const nlohmann::json& edge : graph.value("edges", nlohmann::json::array())) {
    const auto end = [&](const char* which) {
      return drawn_label(graph.at("objects").at(edge.at(which).get<std::size_t>()));
    };
    arcs.insert(end("tail") + " -" + drawn_label(edge) + "-> " + end("head"));
  }
  return arcs;
}

using Graph = TracedBus;

TEST_F(Graph, IsValidWhenEmpty) { EXPECT_EQ(arcs_in(dot_of(ev::Tracer(bus))), Arcs()); }

TEST_F(Graph, ShowsHandlersAndWhatTheyCausedWithCounts) {
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  listen<Ping>(1, [&](const Ping&) {
    bus.raise(Pong{});
    bus.post(Pong{});
    timers.after<Pong>(second, 0);
    return ev::Flow::stop;
  });
  listen<Ping>(2);
  const ev::Tracer tracer(bus, 1);
  bus.raise(Ping{});
  mailbox.sender().post(Ping{});
  mailbox.drain();
  bus.drain();
  EXPECT_EQ(arcs_in(dot_of(tracer)),
            (Arcs{"outside - 1 raise-> Ping|2 raises", "mailbox - 1 send-> Ping|2 raises",
                  "Ping|2 raises --> game.cpp:1|2 calls, 2 stopped",
                  "Ping|2 raises --> game.cpp:2|never ran",
                  "game.cpp:1|2 calls, 2 stopped - 2 raises-> Pong|4 raises|4 unheard",
                  "game.cpp:1|2 calls, 2 stopped - 2 posts-> Pong|4 raises|4 unheard",
                  "game.cpp:1|2 calls, 2 stopped - 2 timers-> Pong|4 raises|4 unheard"}));
}

TEST_F(Graph, HasOneNodeForAllThatSubscribeFromOneLine) {
  const ev::Tracer tracer(bus);
  for (int mob = 0; mob < 10000; ++mob) {
    bus.at(mob).subscribe<Ping>(Ignore(), {}, {"mob.cpp", 7});
    bus.at(mob).raise(Ping{});
  }
  EXPECT_EQ(arcs_in(dot_of(tracer)),
            (Arcs{"outside - 10000 raises-> Ping|10000 raises",
                  "Ping|10000 raises --> mob.cpp:7|10000 subscriptions|10000 calls"}));
}

TEST_F(Graph, ShowsOnlyTheDirectoriesThatTellFilesApart) {
  const char* const paths[][2] = {{"/src/ui/main.cpp", "ui/main.cpp"},
                                  {"/src/gui/main.cpp", "gui/main.cpp"},
                                  {"/src/domain.cpp", "domain.cpp"},
                                  {"/x/a/b.cpp", "x/a/b.cpp"},
                                  {"a/b.cpp", "a/b.cpp"},
                                  {R"(C:\game\hud.cpp)", "hud.cpp"}};
  Arcs expected;
  for (const auto& path : paths) {
    listen<Ping>(1, Ignore(), path[0]);
    expected.insert(std::string("Ping|0 raises --> ") + path[1] + ":1|never ran");
  }
  EXPECT_EQ(arcs_in(dot_of(ev::Tracer(bus))), expected);
}

TEST_F(Graph, KeepsAwkwardTextAsText) {
  using Awkward = Quoted<'"', '\\', '<'>;
  const ev::Tracer tracer(bus);
  Arcs expected;
  for (const AwkwardText& text : awkward_texts) {
    const std::string path = std::string("src/") + text.given;
    listen<Awkward>(1, Ignore(), path.c_str()).disconnect();
    expected.insert(bus.events().at(0).name + ("|0 raises --> " + std::string(text.shown)) +
                    ":1|never ran");
  }
  bus.raise(Größe{});
  expected.insert("outside - 1 raise-> Größe|1 raise|1 unheard");
  EXPECT_EQ(arcs_in(dot_of(tracer)), expected);
}

TEST_F(Graph, WrapsAndCutsAnEndlessName) {
  std::string path;
  for (int count = 0; count < 20000; ++count) path += "é";
  listen<Ping>(1, Ignore(), path.c_str());
  const Arcs arcs = arcs_in(dot_of(ev::Tracer(bus)));
  ASSERT_EQ(arcs.size(), 1U);
  EXPECT_EQ(occurrences(*arcs.begin(), "é"), 384U);
  EXPECT_EQ(occurrences(*arcs.begin(), "é|é"), 7U);
  EXPECT_HOLDS(*arcs.begin(), "é...|never ran");
}

#ifdef ARENA
TEST(Arena, WritesAllThreeOutputs) {
  const ScratchFile trace("arena.json");
  const ScratchFile graph("arena.dot");
  const ScratchFile report("arena.txt");
  output_of("'" ARENA "' --frames 30 --trace " + trace.quoted() + " --graph " + graph.quoted() +
            " --report " + report.quoted());
  EXPECT_HOLDS(testing::PrintToString(Timeline(trace.text()).arrows), "post Damage -> Damage");
  EXPECT_HOLDS(testing::PrintToString(arcs_in(graph.text())), "|10000 subscriptions|");
  EXPECT_HOLDS(report.text(), "\n    Sound: raise by the handler of Click at ");
}

TEST(Arena, RefusesABadPathBeforeItPlays) {
  const ScratchFile missing("missing/report.txt");
  EXPECT_EQ(output_of("! '" ARENA "' --frames 4000000000 --report " + missing.quoted()),
            "arena: cannot write " + missing.path + "\n");
}
#endif

}  // namespace
