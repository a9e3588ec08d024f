// The table of pending posts, or of timers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../extension/pending.hpp"
#include "filters.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

/// It reads the bus afresh in each frame in which it is drawn, and keeps track of nothing.
class PendingTable : NonCopyable {
 public:
  /// `route` is that of the queue or of timers.
  PendingTable(Route route, const CatalogState& catalog, KeyLabels& labels) noexcept
      : has_timers_(route == Route::timer), catalog_(catalog), labels_(labels) {}

  void draw();

 private:
  /// Of a post, only `stored` and `serial` are set. That is its place in the queue, from 1.
  struct Row : ScheduledEvent {
    Row(const ScheduledEvent& event, std::uint32_t its_clock) noexcept
        : ScheduledEvent(event), clock(its_clock) {}

    /// The soonest first, and the paused last.
    bool operator<(const Row& other) const noexcept;

    std::uint32_t clock;
  };

  /// A row in view, copied so that a label may deliver or cancel its event.
  struct RowCopy {
    Row row;  // Its `stored` must not be read.
    std::uint64_t event;
    EventKey key;
    std::string name;
    BriefFields fields;
  };

  static std::string time_text(std::int64_t nanoseconds);

  void list();

  /// Copies the rows from `first` to before `end`, as far as there are any.
  std::vector<RowCopy> copy_rows(std::size_t first, std::size_t end);

  void draw_rows(const ScrollingTable& table);
  void draw_row(const RowCopy& copy);

  const bool has_timers_;
  const CatalogState& catalog_;
  KeyLabels& labels_;
  EventFilter event_filter_;
  KeyOrLabelFilter key_filter_;
  std::vector<Row> rows_;  // Those that pass the filters. Timers are in no order.
  std::size_t unfiltered_ = 0;
  std::uint64_t label_calls_ = 0;  // When they were listed. Any later one makes them stale.
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "pending_table.ipp"
#endif
