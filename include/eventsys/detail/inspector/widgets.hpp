// Small things that the panel's parts draw with. Users' text goes only through `text`, so it is
// never taken for a format or a label.
#pragma once

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "../support/scope.hpp"

namespace ev {
namespace detail {
namespace inspector {

inline void text(const std::string& shown) {
  ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
}

inline void text(const std::string& shown, const ImVec4& colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  text(shown);
  ImGui::PopStyleColor();
}

inline void wrapped(const std::string& shown, const ImVec4& colour) {
  ImGui::PushTextWrapPos(0);
  text(shown, colour);
  ImGui::PopTextWrapPos();
}

inline ImVec4 plain_colour() { return ImGui::GetStyleColorVec4(ImGuiCol_Text); }

/// Fainter than text, but unlike disabled text still easy to read.
inline ImVec4 faint_colour() {
  ImVec4 colour = plain_colour();
  colour.w *= 0.65F;
  return colour;
}

inline ImVec4 warning_colour() {
  const bool is_dark_style = plain_colour().y > 0.5F;
  return is_dark_style ? ImVec4(1, 0.72F, 0.25F, 1) : ImVec4(0.7F, 0.3F, 0, 1);
}

/// Starts the next cell of a table with text that may be too long for it, and so has a tooltip.
inline void cell(const std::string& shown, const ImVec4& colour = plain_colour()) {
  ImGui::TableNextColumn();
  const float room = ImGui::GetContentRegionAvail().x;
  text(shown, colour);
  if (ImGui::GetItemRectSize().x <= room || !ImGui::IsItemHovered()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(40 * ImGui::GetFontSize());
  text(shown);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

inline void number_cell(const std::string& digits, const ImVec4& colour = plain_colour()) {
  ImGui::TableNextColumn();
  const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(digits.c_str()).x;
  if (spare > 0) ImGui::SetCursorPosX(ImGui::GetCursorPosX() + spare);
  text(digits, colour);
}

/// Starts a row that can be selected, with its first cell. It acts on the press, since a live row
/// may have moved by the release.
inline bool selectable_row(const std::string& shown, bool is_selected,
                           const ImVec4& colour = plain_colour()) {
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

struct Column {
  const char* title;
  float characters;  // Its width. A negative one is its share of what is left.
  ImGuiTableColumnFlags flags;
};

/// A table that scrolls, and draws only the rows that show.
class ScrollingTable : NonCopyable {
 public:
  /// A `height` of 0 takes what is left.
  template <std::size_t Count>
  ScrollingTable(const char* id, const Column (&columns)[Count], float height,
                 ImGuiTableFlags more = 0)
      : is_shown_(ImGui::BeginTable(
            id, Count,
            ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_BordersOuter |
                ImGuiTableFlags_BordersInnerV | ImGuiTableFlags_Resizable | more,
            ImVec2(0, height))) {
    if (!is_shown_) return;
    const float character = ImGui::CalcTextSize("0").x;
    for (const Column& column : columns) {
      const bool is_fixed = column.characters > 0;
      ImGui::TableSetupColumn(column.title,
                              column.flags | (is_fixed ? ImGuiTableColumnFlags_WidthFixed
                                                       : ImGuiTableColumnFlags_WidthStretch),
                              is_fixed ? column.characters * character : -column.characters);
    }
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableHeadersRow();
  }
  ~ScrollingTable() {
    if (is_shown_) ImGui::EndTable();
  }

  bool is_shown() const noexcept { return is_shown_; }

  template <class DrawRow>
  void rows(std::size_t count, const DrawRow& draw_row) const {
    if (!is_shown_) return;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count));
    while (clipper.Step()) {
      for (int at = clipper.DisplayStart; at < clipper.DisplayEnd; ++at) {
        ImGui::PushID(at);
        draw_row(static_cast<std::size_t>(at));
        ImGui::PopID();
      }
    }
  }

 private:
  const bool is_shown_;
};

/// Edits a string of any length.
inline bool input_text(const char* id, const char* hint, std::string& value) {
  const auto resize = [](ImGuiInputTextCallbackData* edit) {
    std::string& own = *static_cast<std::string*>(edit->UserData);
    own.resize(static_cast<std::size_t>(edit->BufTextLen));
    edit->Buf = &own[0];
    return 0;
  };
  return ImGui::InputTextWithHint(id, hint, &value[0], value.capacity() + 1,
                                  ImGuiInputTextFlags_CallbackResize, resize, &value);
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
