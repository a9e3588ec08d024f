// The bodies for report.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "report.hpp"

namespace ev {
namespace detail {
namespace trace {

/// Numbers stand in columns, and names, which may have any width, come last.
inline std::string cell(const std::string& text) {
  const std::size_t width = 11;
  return std::string(text.size() < width ? width - text.size() : 0, ' ') + text + " ";
}

inline std::string milliseconds(Nanoseconds time) { return thousandths((time + 500) / 1000); }

inline std::string cells_for(const Timing& timing) {
  return cell(decimal(timing.calls)) + cell(milliseconds(timing.total)) +
         cell(milliseconds(timing.worst));
}

inline std::string section(const char* title, const std::string& heads, const std::string& rows) {
  return std::string("\n") + title + "\n" + (rows.empty() ? "  none\n" : heads + rows);
}

EVENTSYS_IMPL std::string report_on(const Collector& collector) {
  std::vector<const EventTotals*> events = collector.totals().events();
  std::sort(events.begin(), events.end(), [](const EventTotals* a, const EventTotals* b) {
    return std::tie(b->timing.total, *a) < std::tie(a->timing.total, *b);
  });
  std::string raised;
  std::string unheard;
  for (const EventTotals* event : events) {
    if (event->timing.calls != 0) raised += cells_for(event->timing) + " " + event->name + "\n";
    if (event->unheard == 0) continue;
    unheard += "  " + event->name + ": " + decimal(event->unheard) + " of " +
               counted(event->timing.calls, "raise") + ". The first was\n    " +
               sentence(event->first_unheard, event->first_unheard_call.get()) + "\n";
  }

  std::vector<const HandlerTotals*> handlers = collector.totals().handlers();
  std::sort(handlers.begin(), handlers.end(), [](const HandlerTotals* a, const HandlerTotals* b) {
    return std::tie(b->own, *a) < std::tie(a->own, *b);
  });
  std::string ran;
  std::string never_ran;
  std::string stopped;
  for (const HandlerTotals* handler : handlers) {
    const std::string name = handler->event->name + " at " + handler->place() + handler->aside();
    if (handler->timing.calls != 0) {
      ran += cells_for(handler->timing) + cell(milliseconds(handler->own)) + " " + name + "\n";
    } else {
      never_ran += "  " + name + ": " + counted(handler->subscriptions, "subscription") + "\n";
    }
    const auto note_stops = [&](const char* how, std::uint64_t count) {
      if (count == 0) return;
      stopped += "  " + name + how + decimal(count) + " of " +
                 counted(handler->timing.calls, "call") + "\n";
    };
    note_stops(": stopped it in ", handler->stops);
    note_stops(": threw in ", handler->throws);
  }

  std::string text =
      "These totals cover all " + milliseconds(collector.ended() - collector.started()) +
      " ms of tracing.\nThe timeline holds " + counted(collector.ring().size(), "record") +
      " and dropped " + decimal(collector.ring().dropped()) + ".\n";
  if (!collector.warning().empty()) text += collector.warning() + "\n";
  const std::string times = cell("total ms") + cell("worst ms");
  return text + section("Events, by total time", cell("raises") + times + " event\n", raised) +
         section("Handlers, by own time", cell("calls") + times + cell("own ms") + " handler\n",
                 ran) +
         section("Events that nobody heard", "", unheard) +
         section("Handlers that never ran", "", never_ran) +
         section("Handlers that stopped an event", "", stopped);
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
