// The bodies for listeners.hpp.
#pragma once

#include "../extension/text.hpp"
#include "listeners.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void ListenerTable::draw(const EventRow& event, const Roster& roster) {
  handler_filter_.draw("any handler");
  ImGui::SameLine();
  key_filter_.draw("any key");
  ImGui::SameLine();
  if (ImGui::Button("Reset times")) times_.reset();
  const bool is_filtered = handler_filter_.is_set() || key_filter_.is_set();
  if (is_filtered) key_filter_.select(labels_, [&] { list_matches(event.id, roster); });
  const auto count = [&] { return is_filtered ? matches_.size() : roster.size(); };
  ImGui::SameLine();
  text(event.name + ": " + count_text(count(), roster.size(), "listener") + ", in calling order",
       faint_colour());

  const Column columns[] = {{"Paused", 6, 0},
                            {"Key", -4, 0},
                            {"Priority", 8, 0},
                            {"Handler", -6, 0},
                            {"Subscribed at", -4.5F, 0},
                            {"Calls", 7, 0},
                            {"Mean \xC2\xB5s", 8, 0},
                            {"Worst \xC2\xB5s", 9, 0}};
  ScrollingTable("listeners", columns, 0).rows(count(), [&](std::size_t at) {
    at < count() ? draw_row(event.id, is_filtered ? matches_[at] : roster[at]) : blank_row();
  });
}

EVENTSYS_IMPL std::string ListenerTable::microseconds(trace::Nanoseconds time) {
  std::string digits = trace::thousandths(time + 5);
  digits.pop_back();
  return digits;
}

EVENTSYS_IMPL void ListenerTable::list_matches(std::uint64_t event, const Roster& roster) {
  Table<bool> verdicts;  // By handler. They last one frame, since a name may arrive later.
  const auto passes = [&](const trace::HandlerTotals* handler) {
    if (handler == nullptr) return false;
    if (const bool* known = verdicts.find(handler->id)) return *known;
    return verdicts.insert(handler->id) =
               handler_filter_.passes(handler->place(trace::Paths::left_out) + handler->aside());
  };
  matches_.clear();
  roster.for_each_reached(key_filter_.number(), [&](const Roster::Row& row) {
    if (handler_filter_.is_set() && !passes(totals_.find_handler(row.id, row.place))) return;
    if (row.group != Roster::Group::keyed || key_filter_.passes(event, row.event_key()))
      matches_.push_back(row);
  });
}

EVENTSYS_IMPL void ListenerTable::draw_row(std::uint64_t event, Roster::Row row) {
  const std::string key = row.group == Roster::Group::before_keys
                              ? "before keys"
                              : labels_.text(event, row.event_key());
  if (!bus_.is_open()) return blank_row();
  const Connection connection = connection_to(*bus_.core(), row.id, row.place);
  bool is_paused = connection.paused();
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  ImGui::PushID(static_cast<int>(row.place));  // A click must not go to whoever takes this row.
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(0, 0));
  if (ImGui::Checkbox("##paused", &is_paused)) is_paused ? connection.pause() : connection.resume();
  ImGui::PopStyleVar();
  ImGui::PopID();

  const ImVec4 colour = is_paused ? warning_colour() : plain_colour();
  cell(key, colour);
  number_cell(signed_decimal(row.priority), colour);
  const trace::HandlerTotals* const handler = totals_.find_handler(row.id, row.place);
  if (handler == nullptr) return;
  const char* const note = !connection.connected() ? " (expired)" : row.once ? " (once)" : "";
  const std::string name = handler->name.text();
  cell((name.empty() ? "a function" : name) + note,
       name.empty() && !is_paused ? faint_colour() : colour);
  cell(handler->place(trace::Paths::left_out), colour);
  draw_times(times_.of_listener(row.id, row.place), *handler, colour);
}

EVENTSYS_IMPL void ListenerTable::draw_times(const ListenerTimes::Times& own,
                                             const trace::HandlerTotals& handler,
                                             const ImVec4& colour) const {
  const bool was_called = own.calls != 0;
  const ListenerTimes::Times times = was_called ? own : times_.of_line(handler);
  if (times.calls == 0) return;
  const ImVec4 shade = was_called ? colour : faint_colour();
  number_cell(decimal(own.calls), shade);
  for (const trace::Nanoseconds time :
       {times.total / static_cast<trace::Nanoseconds>(times.calls), times.worst}) {
    number_cell(microseconds(time), shade);
    if (!was_called && ImGui::IsItemHovered())
      tooltip("Of " + trace::counted(times.calls, "call") + " to other listeners from this line");
  }
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
