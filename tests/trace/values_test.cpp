// The field values in the timeline of a tracer that was given a catalog.
#include <eventsys/catalog.hpp>
#include <limits>

#include "timeline.hpp"

struct Reading {
  double level;
  std::uint64_t serial;
  std::string label;
  std::vector<int> samples;
  EVENTSYS_WRITABLE;
  EVENTSYS_FIELDS(level, serial, label, samples);
};

namespace {

struct TracedValues : TracedBus {
  TracedValues() { catalog.expose<Reading>(); }

  void raise(double level, std::uint64_t serial = 0, const std::string& label = "",
             const std::vector<int>& samples = {}) {
    Reading reading = {level, serial, label, samples};
    bus.raise(reading);
  }

  /// Of each raise, in the order of their starts.
  static std::vector<nlohmann::json> fields_in(const ev::Tracer& tracer) {
    std::vector<nlohmann::json> all;
    for (const Timeline::Slice& slice : Timeline(tracer).slices) {
      if (slice.name.find(':') == std::string::npos) {
        all.push_back(slice.args.value("fields", nlohmann::json()));
      }
    }
    return all;
  }

  ev::Catalog catalog{bus};
};

TEST_F(TracedValues, AreThoseOfExposedEventsAsTheyWereRaised) {
  const ev::Tracer tracer(catalog);
  catalog.declare("mod.Storm", {"wind"});
  listen<Reading>(1, [&](Reading& reading) {
    reading.level = 0;
    bus.raise(Ping{});
    catalog.raise("mod.Storm", ev::Value::map({{"wind", true}}));
    EXPECT_EQ(fields_in(tracer).at(0).at("level"), 1.5);
  });
  raise(1.5, 7, "north", {1, 2});
  EXPECT_EQ(nlohmann::json(fields_in(tracer)), nlohmann::json::parse(R"([
    {"level": 1.5, "serial": 7, "label": "north", "samples": [1, 2]}, null, {"wind": true}])"));
  EXPECT_HOLDS(Timeline(tracer).outline, "mod.Storm()");
}

TEST_F(TracedValues, StayTextAndAreNeverRounded) {
  const ev::Tracer tracer(catalog);
  for (const AwkwardText& text : awkward_texts) {
    raise(std::numeric_limits<double>::infinity(), UINT64_MAX, text.given);
    const nlohmann::json fields = fields_in(tracer).back();
    EXPECT_EQ(fields.at("label"), text.shown);
    EXPECT_EQ(fields.at("level"), "inf");
    EXPECT_EQ(fields.at("serial"), "18446744073709551615");
  }
}

TEST_F(TracedValues, AreCutShortAndSaySo) {
  const ev::Tracer tracer(catalog);
  raise(1, 2, std::string(1000, 'x'), std::vector<int>(1000));
  const nlohmann::json args = Timeline(tracer).slices.at(0).args;
  EXPECT_EQ(args.at("fields").at("label"), std::string(256, 'x'));
  EXPECT_EQ(args.at("fields").at("samples").size(), 27U);
  EXPECT_EQ(args.at("fields cut short"), true);
}

TEST_F(TracedValues, StayWithTheirRaisesWhenOldRecordsAreDropped) {
  const ev::Tracer tracer(catalog, 2);
  for (int level = 1; level <= 5; ++level) raise(level);
  bus.raise(Ping{});
  const std::vector<nlohmann::json> fields = fields_in(tracer);
  ASSERT_EQ(fields.size(), 2U);
  EXPECT_EQ(fields[0].at("level"), 5);
  EXPECT_TRUE(fields[1].is_null());
}

}  // namespace
