// Reads a Chrome trace the way a viewer does, and checks the rules that viewers rely on.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/traced.hpp"

struct Timeline {
  struct Slice {
    std::string name;
    int track;
    double start;
    nlohmann::json args;
  };

  explicit Timeline(const ev::Tracer& tracer)
      : Timeline(written(tracer, &ev::Tracer::write_chrome_trace)) {}

  explicit Timeline(const std::string& text) : json(nlohmann::json::parse(text)) {
    for (const nlohmann::json& event : json.at("traceEvents")) {
      if (event.at("ph") != "M") read(event);
    }
    for (const auto& track : open_) EXPECT_TRUE(track.second.empty()) << "a slice never ends";
    EXPECT_TRUE(tails_.empty()) << "an arrow has no head";
  }

  nlohmann::json json;
  std::vector<Slice> slices;
  std::string outline;              ///< Of the bus's track: `Ping(game.cpp:1())`.
  std::vector<std::string> arrows;  ///< `post Ping -> Ping`
  std::size_t records = 0;

 private:
  void read(const nlohmann::json& event) {
    const std::string phase = event.at("ph");
    const int track = event.at("tid");
    const double time = event.at("ts");
    std::vector<Slice>& open = open_[track];
    EXPECT_GE(time, latest_[track]) << event;
    latest_[track] = time;
    if (phase == "B" || phase == "i") {
      ++records;
      if (track == 1) outline += event.at("name").get<std::string>() + (phase == "B" ? "(" : ";");
      if (phase == "i") return;
      slices.push_back(Slice{event.at("name"), track, time, event.at("args")});
      return open.push_back(slices.back());
    }
    ASSERT_FALSE(open.empty()) << "no slice is open for " << event;
    if (phase == "E") {
      if (track == 1) outline += ")";
      open.pop_back();
    } else if (phase == "s") {
      EXPECT_TRUE(tails_.emplace(event.at("id").get<int>(), open.back()).second) << event;
    } else {
      ASSERT_EQ(phase + event.at("bp").get<std::string>(), "fe");
      const auto tail = tails_.find(event.at("id").get<int>());
      ASSERT_TRUE(tail != tails_.end()) << "an arrow has no tail: " << event;
      EXPECT_LE(tail->second.start, time);
      arrows.push_back(tail->second.name + " -> " + open.back().name);
      tails_.erase(tail);
    }
  }

  std::map<int, std::vector<Slice>> open_;
  std::map<int, double> latest_;
  std::map<int, Slice> tails_;
};

template <char... Characters>
struct Quoted {};
struct Größe {};  // NOLINT(readability-identifier-naming): the check knows only ASCII.

struct AwkwardText {
  const char* given;
  const char* shown;
};

const AwkwardText awkward_texts[] = {
    {R"(say "hi" \N\l\"];x->y[\)", R"(say "hi" \N\l\"];x->y[\)"},
    {"<b>&amp;&#65;{a|b}", "<b>&amp;&#65;{a|b}"},
    {"größe 事件 🎮", "größe 事件 🎮"},
    {"a\nb\t\x01\x7f\xc2\x85", R"(a\x0ab\x09\x01\x7f\xc2\x85)"},
    {"\xff\x80 \xc0\xaf \xe2\x82", R"(\xff\x80 \xc0\xaf \xe2\x82)"},
    {"\xed\xa0\x80 \xef\xbf\xbf", R"(\xed\xa0\x80 \xef\xbf\xbf)"},
    {"\xf4\x90\x80\x80 \xe0\x80\x80", R"(\xf4\x90\x80\x80 \xe0\x80\x80)"}};
