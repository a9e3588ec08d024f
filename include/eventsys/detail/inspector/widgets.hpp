// Small things that the panel's parts draw with. Users' text goes only through `text`, so it is
// never taken for a format or a label.
#pragma once

#include <imgui.h>

#include <cstddef>
#include <string>

#include "../support/scope.hpp"

namespace ev {
namespace detail {
namespace inspector {

void text(const std::string& shown);
void text(const std::string& shown, const ImVec4& colour);
void wrapped(const std::string& shown, const ImVec4& colour);
ImVec4 plain_colour();

/// Fainter than text, but unlike disabled text still easy to read.
ImVec4 faint_colour();

inline ImVec4 warning_colour() {
  const bool is_dark_style = plain_colour().y > 0.5F;
  return is_dark_style ? ImVec4(1, 0.72F, 0.25F, 1) : ImVec4(0.7F, 0.3F, 0, 1);
}

/// Starts the next cell of a table with text that may be too long for it, and so has a tooltip.
void cell(const std::string& shown, const ImVec4& colour = plain_colour());

void number_cell(const std::string& digits, const ImVec4& colour = plain_colour());

/// Starts a row that can be selected, with its first cell. It acts on the press, since a live row
/// may have moved by the release.
bool selectable_row(const std::string& shown, bool is_selected,
                    const ImVec4& colour = plain_colour());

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
  ~ScrollingTable();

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
bool input_text(const char* id, const char* hint, std::string& value);

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "widgets.ipp"
#endif
