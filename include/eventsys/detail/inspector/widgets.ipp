// The bodies for widgets.hpp.
#pragma once

#include "../trace/text.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void text(const std::string& shown) {
  ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
}

EVENTSYS_IMPL void text(const std::string& shown, const ImVec4& colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  text(shown);
  ImGui::PopStyleColor();
}

EVENTSYS_IMPL void wrapped(const std::string& shown, const ImVec4& colour) {
  ImGui::PushTextWrapPos(0);
  text(shown, colour);
  ImGui::PopTextWrapPos();
}

EVENTSYS_IMPL ImVec4 plain_colour() { return ImGui::GetStyleColorVec4(ImGuiCol_Text); }

EVENTSYS_IMPL ImVec4 faint_colour() {
  ImVec4 colour = plain_colour();
  colour.w *= 0.65F;
  return colour;
}

EVENTSYS_IMPL void tooltip(const std::string& shown) {
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(40 * ImGui::GetFontSize());
  text(shown);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

EVENTSYS_IMPL std::string count_text(std::size_t shown, std::size_t all, const char* noun) {
  return (shown != all ? decimal(shown) + " of " : "") + trace::counted(all, noun);
}

EVENTSYS_IMPL void cell(const std::string& shown, const ImVec4& colour) {
  ImGui::TableNextColumn();
  const float room = ImGui::GetContentRegionAvail().x;
  text(shown, colour);
  if (ImGui::GetItemRectSize().x > room && ImGui::IsItemHovered()) tooltip(shown);
}

EVENTSYS_IMPL void number_cell(const std::string& digits, const ImVec4& colour) {
  ImGui::TableNextColumn();
  const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(digits.c_str()).x;
  if (spare > 0) ImGui::SetCursorPosX(ImGui::GetCursorPosX() + spare);
  text(digits, colour);
}

EVENTSYS_IMPL bool selectable_row(const std::string& shown, bool is_selected,
                                  const ImVec4& colour) {
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  const float start = ImGui::GetCursorPosX();
  const bool is_activated =
      ImGui::Selectable("##row", is_selected, ImGuiSelectableFlags_SpanAllColumns);
  const bool is_picked =
      ImGui::IsItemClicked() || (is_activated && !ImGui::IsMouseReleased(ImGuiMouseButton_Left));
  ImGui::SameLine();
  ImGui::SetCursorPosX(start);
  text(shown, colour);
  return is_picked;
}

EVENTSYS_IMPL void blank_row() {
  ImGui::TableNextRow();
  cell("");
}

EVENTSYS_IMPL ScrollingTable::~ScrollingTable() {
  if (is_shown_) ImGui::EndTable();
}

EVENTSYS_IMPL bool input_text(const char* id, const char* hint, std::string& value,
                              ImGuiInputTextFlags more) {
  const auto resize = [](ImGuiInputTextCallbackData* edit) {
    std::string& own = *static_cast<std::string*>(edit->UserData);
    own.resize(static_cast<std::size_t>(edit->BufTextLen));
    edit->Buf = &own[0];
    return 0;
  };
  return ImGui::InputTextWithHint(id, hint, &value[0], value.capacity() + 1,
                                  ImGuiInputTextFlags_CallbackResize | more, resize, &value);
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
