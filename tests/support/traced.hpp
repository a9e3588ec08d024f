// What the tracer's tests share.
#pragma once

#include <chrono>
#include <eventsys/mailbox.hpp>
#include <eventsys/timers.hpp>
#include <eventsys/trace.hpp>
#include <sstream>
#include <string>

#include "fixtures.hpp"

using Writer = void (ev::Tracer::*)(std::ostream&) const;

inline std::string written(const ev::Tracer& tracer, Writer writer) {
  std::ostringstream out;
  (tracer.*writer)(out);
  return out.str();
}
inline std::string report_of(const ev::Tracer& t) { return written(t, &ev::Tracer::write_report); }
inline std::string causes_of(const ev::Tracer& t) { return written(t, &ev::Tracer::write_causes); }
inline std::string dot_of(const ev::Tracer& t) { return written(t, &ev::Tracer::write_dot); }

inline std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(testing::IsNotSubstring, part, text)

struct Ignore {
  template <class... Args>
  void operator()(const Args&...) const {}
};

struct TracedBus : BusTest {
  /// Subscribes as if from a line of `file`.
  template <class E, class F = Ignore>
  ev::Connection listen(int line, F handler = F(), const char* file = "game.cpp") {
    return bus.subscribe<E>(handler, ev::Options(), ev::SourceLocation{file, line});
  }

  const std::chrono::seconds second{1};
};
