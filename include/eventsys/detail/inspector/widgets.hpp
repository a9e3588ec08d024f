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

void tooltip(const std::string& shown);

/// "5 posts", or "2 of 5 posts" if a filter hides some.
std::string count_text(std::size_t shown, std::size_t all, const char* noun);

/// Starts the next cell of a table with text that may be too long for it, and so has a tooltip.
void cell(const std::string& shown, const ImVec4& colour = plain_colour());

void number_cell(const std::string& digits, const ImVec4& colour = plain_colour());

/// Starts a row that can be selected, with its first cell. It acts on the press, since a live row
/// may have moved by the release.
bool selectable_row(const std::string& shown, bool is_selected,
                    const ImVec4& colour = plain_colour());

/// Takes the place of a row that has gone while its table was being drawn.
void blank_row();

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

  /// Calls `draw_range(first, end)` for the rows that show. Each must be one line of text high.
  template <class DrawRange>
  void row_ranges(std::size_t count, const DrawRange& draw_range) const {
    if (!is_shown_) return;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count),
                  ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y);
    while (clipper.Step()) {
      draw_range(static_cast<std::size_t>(clipper.DisplayStart),
                 static_cast<std::size_t>(clipper.DisplayEnd));
    }
  }

  template <class DrawRow>
  void rows(std::size_t count, const DrawRow& draw_row) const {
    row_ranges(count, [&](std::size_t first, std::size_t end) {
      for (std::size_t at = first; at < end; ++at) {
        ImGui::PushID(static_cast<int>(at));
        draw_row(at);
        ImGui::PopID();
      }
    });
  }

 private:
  const bool is_shown_;
};

/// Edits a string of any length.
bool input_text(const char* id, const char* hint, std::string& value, ImGuiInputTextFlags more = 0);

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "widgets.ipp"
#endif
