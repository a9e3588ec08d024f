// The bodies for listeners.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../extension/text.hpp"
#include "listeners.hpp"
#include "typing.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void ListenerTable::draw(Core& core, const Roster& roster,
                                       const trace::Totals& totals) {
  ImGui::SetNextItemWidth(12 * ImGui::GetFontSize());
  if (input_text("##key", "any key", typed_)) typed_key(typed_, key_);
  // With a key, the other keys' listeners are left out: those before it, and those after.
  std::size_t keyed = 0, first = 0, last = 0, unkeyed = 0;
  if (key_.has_value()) {
    const auto key = static_cast<std::int64_t>(key_.value());
    keyed = roster.count_before(Roster::Group::keyed, INT64_MIN);
    unkeyed = roster.count_before(Roster::Group::unkeyed, 0);
    first = roster.count_before(Roster::Group::keyed, key);
    last = key != INT64_MAX ? roster.count_before(Roster::Group::keyed, key + 1) : unkeyed;
  }
  const std::size_t count = roster.size() - (first - keyed) - (unkeyed - last);
  ImGui::SameLine();
  text(trace::counted(count, "listener") + ", in calling order", faint_colour());

  const Column columns[] = {{"Paused", 6, 0},
                            {"Key", 11, 0},
                            {"Priority", 8, 0},
                            {"Handler", -1, 0},
                            {"Subscribed at", -1, 0}};
  ScrollingTable("listeners", columns, 0).rows(count, [&](std::size_t at) {
    if (at >= keyed) at += first - keyed;
    if (at >= last) at += unkeyed - last;
    draw_row(core, roster[at], totals.find_handler(roster[at].id, roster[at].place));
  });
}

EVENTSYS_IMPL void ListenerTable::draw_row(Core& core, const Roster::Row& row,
                                           const trace::HandlerTotals* handler) {
  const Connection connection = connection_to(core, row.id, row.place);
  bool is_paused = connection.paused();
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  ImGui::PushID(static_cast<int>(row.place));  // A click must not go to whoever takes this row.
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(0, 0));
  if (ImGui::Checkbox("##paused", &is_paused)) is_paused ? connection.pause() : connection.resume();
  ImGui::PopStyleVar();
  ImGui::PopID();

  const ImVec4 colour = is_paused ? warning_colour() : plain_colour();
  cell(row.group == Roster::Group::keyed         ? trace::key_text(row.key)
       : row.group == Roster::Group::before_keys ? "before keys"
                                                 : "",
       colour);
  number_cell(signed_decimal(row.priority), colour);
  if (handler == nullptr) return;
  const char* const note = !connection.connected() ? " (expired)" : row.once ? " (once)" : "";
  const std::string name = handler->name.text();
  cell((name.empty() ? "a function" : name) + note,
       name.empty() && !is_paused ? faint_colour() : colour);
  cell(handler->place(trace::Paths::left_out), colour);
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
