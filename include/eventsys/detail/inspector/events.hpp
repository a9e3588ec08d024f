// The table of events, and what it remembers of recent frames.
#pragma once

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../catalog/state.hpp"
#include "../trace/totals.hpp"
#include "filters.hpp"

namespace ev {
namespace detail {
namespace inspector {

constexpr int recent_frames = 60;

/// How much a total grew in each recent frame.
class History {
 public:
  /// Spreads the growth since the last call over `frames` frames, the last of which is `newest`.
  void note(std::uint64_t total, int newest, int frames) noexcept;

  const float* recent() const noexcept { return recent_; }
  float sum() const noexcept { return sum_; }

 private:
  float recent_[recent_frames] = {};
  float sum_ = 0;
  std::uint64_t total_ = 0;
};

struct EventRow {
  std::uint64_t id = 0;
  std::string name;
  const Channel* channel = nullptr;
  std::size_t listeners = 0;
  std::uint64_t unheard = 0;
  History raises;
  History time;  // In nanoseconds.
};

class EventTable {
 public:
  /// Made if need be.
  EventRow& row_of(const EventInfo& event);

  /// Null while none is.
  const EventRow* selected() const noexcept { return selected_; }

  /// Takes in what has happened in the last `frames` frames.
  void update(Core& core, const CatalogState& catalog, const trace::Totals& totals, int frames);

  /// `height` is the table's, or 0 for all that is left. True if another event was selected.
  bool draw(const CatalogState& catalog, float height);

 private:
  static double figure(const EventRow& row, int column) noexcept;
  void sort(const ImGuiTableSortSpecs* specs);
  void draw_row(const EventRow& row);

  /// Drawn by hand, since a plot widget would take the row's clicks, and draw each empty bar.
  void draw_plot(const History& time) const;

  OwningTable<EventRow> rows_;
  std::vector<EventRow*> order_;
  EventFilter filter_;
  std::vector<const EventRow*> shown_;
  const EventRow* selected_ = nullptr;
  std::uint64_t catalog_version_ = 0;
  int newest_ = 0;  // The last frame's place in each History.
  int frames_seen_ = 0;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "events.ipp"
#endif
