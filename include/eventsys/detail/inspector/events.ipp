// The bodies for events.hpp.
#pragma once

#include <algorithm>

#include "events.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void History::note(std::uint64_t total, int newest, int frames) noexcept {
  const float each = static_cast<float>(total - total_) / static_cast<float>(frames);
  total_ = total;
  for (int age = 0; age < frames && age < recent_frames; ++age) {
    recent_[(newest + recent_frames - age) % recent_frames] = each;
  }
  sum_ = 0;
  for (const float one : recent_) sum_ += one;
}

EVENTSYS_IMPL EventRow& EventTable::row_of(const EventInfo& event) {
  if (EventRow* const known = rows_.find(event.id)) return *known;
  order_.reserve(order_.size() + 1);
  EventRow& row = rows_.add(event.id);
  order_.push_back(&row);
  row.id = event.id;
  row.name = trace::printable(event.name);
  return row;
}

EVENTSYS_IMPL void EventTable::update(Core& core, const CatalogState& catalog,
                                      const trace::Totals& totals, int frames) {
  for (const Channel* channel : channels_of(core)) row_of(info_of(*channel)).channel = channel;
  if (catalog_version_ != catalog.version()) {
    catalog_version_ = catalog.version();
    for (const Shared<CatalogEntry>& entry : catalog.entries())
      row_of({entry->id, ""}).name = entry->name;
  }
  if (frames == 0) return;
  newest_ = (newest_ + frames % recent_frames) % recent_frames;
  frames_seen_ = frames < recent_frames - frames_seen_ ? frames_seen_ + frames : recent_frames;
  for (EventRow* row : order_) {
    const trace::EventTotals* const event = totals.find_event(row->id);
    if (event == nullptr) continue;
    row->raises.note(event->timing.calls, newest_, frames);
    row->time.note(static_cast<std::uint64_t>(event->timing.total), newest_, frames);
    row->unheard = event->unheard;
  }
}

EVENTSYS_IMPL bool EventTable::draw(const CatalogState& catalog, float height) {
  filter_.draw();
  const ImGuiTableColumnFlags most_first = ImGuiTableColumnFlags_PreferSortDescending;
  const Column columns[] = {{"Event", -3, ImGuiTableColumnFlags_DefaultSort},
                            {"Listeners", 11, most_first},
                            {"Raises/frame", 14, most_first},
                            {"ms/frame", 10, most_first},
                            {"Recent frames", -2, ImGuiTableColumnFlags_NoSort},
                            {"Unheard", 9, most_first}};
  const ScrollingTable table("events", columns, height, ImGuiTableFlags_Sortable);
  if (!table.is_shown()) return false;
  sort(ImGui::TableGetSortSpecs());
  shown_.clear();
  for (const EventRow* row : order_) {
    const EventInfo event =
        row->channel != nullptr ? info_of(*row->channel) : EventInfo{row->id, row->name.c_str()};
    if (filter_.passes(event, catalog)) shown_.push_back(row);
  }
  const EventRow* const before = selected_;
  table.rows(shown_.size(), [this](std::size_t at) { draw_row(*shown_[at]); });
  return selected_ != before;
}

EVENTSYS_IMPL double EventTable::figure(const EventRow& row, int column) noexcept {
  return column == 1   ? static_cast<double>(row.listeners)
         : column == 2 ? double{row.raises.sum()}
         : column == 3 ? double{row.time.sum()}
                       : static_cast<double>(row.unheard);
}

EVENTSYS_IMPL void EventTable::sort(const ImGuiTableSortSpecs* specs) {
  if (specs == nullptr || specs->SpecsCount == 0) return;
  const int column = specs->Specs->ColumnIndex;
  const bool descends = specs->Specs->SortDirection == ImGuiSortDirection_Descending;
  const auto comes_before = [=](const EventRow* a, const EventRow* b) {
    if (column != 0 && figure(*a, column) != figure(*b, column))
      return (figure(*a, column) < figure(*b, column)) != descends;
    const int by_name = a->name.compare(b->name);
    return by_name != 0 ? (by_name < 0) != (descends && column == 0) : a->id < b->id;
  };
  if (!std::is_sorted(order_.begin(), order_.end(), comes_before))
    std::sort(order_.begin(), order_.end(), comes_before);
}

EVENTSYS_IMPL void EventTable::draw_row(const EventRow& row) {
  const bool is_ignored = row.unheard != 0 && row.listeners == 0;
  if (selectable_row(row.name, &row == selected_, is_ignored ? warning_colour() : plain_colour()))
    selected_ = &row;
  number_cell(decimal(row.listeners));
  const ImVec4 colour = row.raises.sum() != 0 ? plain_colour() : faint_colour();
  const auto frames = static_cast<float>(frames_seen_ != 0 ? frames_seen_ : 1);
  std::string raises =
      trace::thousandths(static_cast<std::int64_t>(row.raises.sum() / frames * 1000) + 5);
  raises.pop_back();
  number_cell(raises, colour);
  number_cell(trace::thousandths(static_cast<std::int64_t>(row.time.sum() / frames / 1000)),
              colour);
  ImGui::TableNextColumn();
  if (row.time.sum() != 0) draw_plot(row.time);
  if (row.unheard != 0) number_cell(decimal(row.unheard), warning_colour());
}

EVENTSYS_IMPL void EventTable::draw_plot(const History& time) const {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x / recent_frames;
  const float height = ImGui::GetTextLineHeight();
  const float most = *std::max_element(time.recent(), time.recent() + recent_frames);
  const ImU32 colour = ImGui::GetColorU32(ImGuiCol_PlotLines);
  for (int at = 0; at < recent_frames; ++at) {
    const float share = time.recent()[(newest_ + 1 + at) % recent_frames] / most;
    if (share == 0) continue;
    const float left = corner.x + width * static_cast<float>(at);
    ImGui::GetWindowDrawList()->AddRectFilled(ImVec2(left, corner.y + (height - 1) * (1 - share)),
                                              ImVec2(left + width, corner.y + height), colour);
  }
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
