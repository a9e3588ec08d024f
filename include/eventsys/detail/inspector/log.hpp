// The newest raises, with their fields, causes and handlers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../catalog/state.hpp"
#include "../trace/collector.hpp"
#include "filters.hpp"

namespace ev {
namespace detail {
namespace inspector {

struct HandlerCall {
  const trace::HandlerTotals* handler;
  trace::Nanoseconds time;
  trace::Ending ending;
};

struct LogEntry {
  enum : std::size_t { most_calls = 32 };

  const trace::Step& step() const noexcept { return cause.step; }
  /// Its name in the catalog, if it had one.
  const std::string& name() const noexcept {
    return fields.entry.get() != nullptr ? fields.entry->name : step().event->name;
  }

  std::uint64_t number = 0;  // From 1.
  int frame = 0;
  trace::Cause cause{trace::Step(), Shared<trace::Cause>()};
  BriefFields fields;
  trace::Ending ending = trace::Ending::unfinished;
  std::size_t call_count = 0;
  std::vector<HandlerCall> calls;  // The first ones, and the last.
};

/// Its `on_` calls follow the Collector's own. What the filters refuse is not logged, so that a
/// rare event is not pushed out by the others. An observer cannot ask for a label, so raises that
/// are refused only for theirs are logged.
class Log : NonCopyable {
 public:
  enum : std::size_t { capacity = 4096 };

  Log(const CatalogState& catalog, trace::Collector& collector);

  /// The numbers of the oldest entry, and of the one to come.
  std::uint64_t first() const noexcept {
    return (std::max)(cleared_, next_ > capacity ? next_ - capacity : 1);
  }
  std::uint64_t end() const noexcept { return next_; }
  void clear() noexcept { cleared_ = next_; }

  const LogEntry& operator[](std::uint64_t number) const noexcept;

  bool passes(const LogEntry& entry) {
    const trace::EventTotals& event = *entry.step().event;
    return event_filter.passes({event.id, event.name.c_str()}, catalog_) &&
           key_filter.passes(event.id, entry.step().key);
  }

  void on_raise_begin(const RaiseInfo& raise, int frame);
  void on_handler_end();
  void on_raise_end() noexcept;

  EventFilter event_filter;
  KeyOrLabelFilter key_filter;
  bool is_frozen = false;

 private:
  /// Null if that raise was not logged, or has been pushed out by those within it.
  LogEntry* open_at(std::size_t depth) noexcept;

  const CatalogState& catalog_;
  trace::Collector& collector_;
  std::vector<LogEntry> entries_;
  std::vector<std::uint64_t> open_;  // The numbers of the raises under way, by depth.
  std::uint64_t next_ = 1;
  std::uint64_t cleared_ = 1;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "log.ipp"
#endif
