// The table of the selected event's listeners.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../trace/totals.hpp"
#include "events.hpp"
#include "filters.hpp"
#include "listener_times.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {
namespace inspector {

class ListenerTable : NonCopyable {
 public:
  ListenerTable(const WeakBus& bus, const trace::Totals& totals, ListenerTimes& times,
                KeyLabels& labels) noexcept
      : bus_(bus), totals_(totals), times_(times), labels_(labels) {}

  /// `roster` holds the listeners of `event`.
  void draw(const EventRow& event, const Roster& roster);

 private:
  static std::string microseconds(trace::Nanoseconds time);

  /// Fills `matches_`. The unkeyed hear every key, so the key's filter leaves them.
  void list_matches(std::uint64_t event, const Roster& roster);

  /// `row` is a copy, since a label may change the roster.
  void draw_row(std::uint64_t event, Roster::Row row);
  void draw_times(const ListenerTimes::Times& own, const trace::HandlerTotals& handler,
                  const ImVec4& colour) const;

  const WeakBus& bus_;
  const trace::Totals& totals_;
  ListenerTimes& times_;
  KeyLabels& labels_;
  TextFilter handler_filter_;
  KeyOrLabelFilter key_filter_;
  std::vector<Roster::Row> matches_;  // Only while a filter is set.
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "listeners.ipp"
#endif
