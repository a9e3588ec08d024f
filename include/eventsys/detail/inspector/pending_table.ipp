// The bodies for pending_table.hpp.
#pragma once

#include <algorithm>
#include <tuple>

#include "../extension/ticks.hpp"
#include "../trace/text.hpp"
#include "fields_text.hpp"
#include "pending_table.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void PendingTable::draw() {
  event_filter_.draw();
  ImGui::SameLine();
  key_filter_.draw("filter by key");
  key_filter_.select(labels_, [this] { list(); });
  ImGui::SameLine();
  text(has_timers_ ? count_text(rows_.size(), unfiltered_, "timer") + ", soonest first"
                   : count_text(rows_.size(), unfiltered_, "post") + ", in order of delivery",
       faint_colour());

  const Column of_posts[] = {{"Place", 7, 0}, {"Event", -2, 0}, {"Key", -2, 0}, {"Fields", -5, 0}};
  const Column of_timers[] = {{"Clock", 5, 0},      {"Event", -3, 0},     {"Key", -2.5F, 0},
                              {"Fields", -3.5F, 0}, {"Time left", 11, 0}, {"Period", 11, 0},
                              {"Paused", 6, 0}};
  has_timers_ ? draw_rows(ScrollingTable("timers", of_timers, 0))
              : draw_rows(ScrollingTable("posts", of_posts, 0));
}

EVENTSYS_IMPL bool PendingTable::Row::operator<(const Row& other) const noexcept {
  return std::tie(is_paused, time_left, clock, serial) <
         std::tie(other.is_paused, other.time_left, other.clock, other.serial);
}

EVENTSYS_IMPL std::string PendingTable::time_text(std::int64_t nanoseconds) {
  if (nanoseconds >= end_of_time) return "never";
  const std::int64_t millisecond = 1000000;
  return nanoseconds != 0 && nanoseconds < millisecond
             ? trace::thousandths((nanoseconds + 500) / 1000) + " ms"
             : trace::thousandths((nanoseconds + millisecond / 2) / millisecond) + " s";
}

EVENTSYS_IMPL void PendingTable::list() {
  rows_.clear();
  unfiltered_ = 0;
  label_calls_ = labels_.calls();
  if (!catalog_.bus.is_open()) return;
  const auto add = [this](const ScheduledEvent& each, std::uint32_t clock) {
    ++unfiltered_;
    const EventInfo event = info_of(*each.stored);
    if (event_filter_.passes(event, catalog_) && key_filter_.passes(event.id, each.stored->key()))
      rows_.emplace_back(each, clock);
  };
  if (has_timers_) return for_each_pending_timer(*catalog_.bus.core(), add);
  for_each_pending_post(*catalog_.bus.core(), [&](StoredEvent& post) {
    add(ScheduledEvent{&post, 0, 0, unfiltered_ + 1, false}, 0);
  });
}

EVENTSYS_IMPL std::vector<PendingTable::RowCopy> PendingTable::copy_rows(std::size_t first,
                                                                         std::size_t end) {
  if (label_calls_ != labels_.calls()) list();
  const auto row_at = [this](std::size_t at) {
    return rows_.begin() + static_cast<std::ptrdiff_t>((std::min)(at, rows_.size()));
  };
  if (has_timers_) {  // Sorting them all would take too long for a frame.
    std::nth_element(rows_.begin(), row_at(first), rows_.end());
    std::partial_sort(row_at(first), row_at(end), rows_.end());
  }
  std::vector<RowCopy> copies;
  for (auto row = row_at(first); row != row_at(end); ++row) {
    const RaiseInfo raise = {info_of(*row->stored), row->stored->key(), Route::direct, 0, nullptr,
                             row->stored->payload()};
    BriefFields fields;
    read_fields(catalog_, raise, fields);
    const std::string name =
        trace::printable(fields.entry.get() != nullptr ? fields.entry->name : raise.event.name);
    copies.push_back(RowCopy{*row, raise.event.id, raise.key, name, std::move(fields)});
  }
  return copies;
}

EVENTSYS_IMPL void PendingTable::draw_rows(const ScrollingTable& table) {
  table.row_ranges(rows_.size(), [this](std::size_t first, std::size_t end) {
    const std::vector<RowCopy> copies = copy_rows(first, end);
    for (std::size_t at = 0; at < end - first; ++at)
      at < copies.size() ? draw_row(copies[at]) : blank_row();
  });
}

EVENTSYS_IMPL void PendingTable::draw_row(const RowCopy& copy) {
  const Row& row = copy.row;
  const ImVec4 colour = row.is_paused ? warning_colour() : plain_colour();
  ImGui::TableNextRow();
  number_cell(decimal(has_timers_ ? row.clock : row.serial), faint_colour());
  cell(copy.name, colour);
  cell(labels_.text(copy.event, copy.key), colour);
  fields_cell(copy.fields, colour);
  if (!has_timers_) return;
  number_cell(time_text(row.time_left), colour);
  number_cell(row.period != 0 ? time_text(row.period) : "", colour);
  cell(row.is_paused ? "paused" : "", colour);
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
