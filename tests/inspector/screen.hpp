// Drives Dear ImGui without a display, as a user would: it reads the text back from the triangles
// that were drawn, and clicks where that stands.
#pragma once

#include <gtest/gtest.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

class Screen {
 public:
  explicit Screen(std::function<void()> draw) : draw_(std::move(draw)) {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = ImVec2(1600, 900);
    unsigned char* pixels = nullptr;
    int size = 0;
    io.Fonts->GetTexDataAsAlpha8(&pixels, &size, &size);
    learn_glyphs();
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { ImGui::DestroyContext(); }

  void frames(int count) {
    while (count-- > 0) {
      ImGui::NewFrame();
      ImGui::SetNextWindowPos(ImVec2(0, 0));
      draw_();
      ImGui::SetWindowSize("eventsys", ImGui::GetIO().DisplaySize);
      ImGui::Render();
    }
  }

  /// All that shows, with `|` between the cells of a line.
  std::string text() {
    std::string all;
    float line = -1;
    for (const Run& run : runs()) {
      all += (run.at.y - line > 5 ? "\n" : "|") + run.text;
      if (run.at.y - line > 5) line = run.at.y;
    }
    return all + "\n";
  }

  /// Clicks on the first text that is, or else starts with, `start`; or on its line under the text
  /// `column`.
  void click(const std::string& start, const std::string& column = "") {
    const std::vector<Run> all = runs();
    ImGuiIO& io = ImGui::GetIO();
    io.MousePos = ImVec2(find(all, column.empty() ? start : column).x + 3, find(all, start).y + 6);
    frames(2);
    io.MouseDown[0] = true;
    frames(1);
    io.MouseDown[0] = false;
    frames(1);
    io.MousePos = ImVec2(-100, -100);
    io.DeltaTime = 1;  // So that the next is no double click.
    frames(1);
    io.DeltaTime = 1.0F / 60;
  }

  void type(const char* characters) {
    ImGui::GetIO().AddInputCharactersUTF8(characters);
    frames(2);
  }

  void scroll_to_end(const std::string& over) {
    ImGui::GetIO().MousePos = find(runs(), over);
    frames(2);
    ImGui::GetIO().MouseWheel = -1e6F;
    frames(2);
  }

 private:
  struct Glyph {
    char character;
    ImVec2 offset;
  };
  struct Run {
    ImVec2 at;
    std::string text;
  };

  void learn_glyphs() {
    ImGui::NewFrame();
    ImDrawList& list = *ImGui::GetForegroundDrawList();
    for (char c = '!'; c <= '~'; ++c) {
      list.AddText(ImVec2(0, 0), IM_COL32_WHITE, &c, &c + 1);
      const ImDrawVert& corner = list.VtxBuffer[list.VtxBuffer.Size - 4];
      glyphs_[{corner.uv.x, corner.uv.y}] = Glyph{c, corner.pos};
    }
    advance_ = ImGui::CalcTextSize("0").x;
    ImGui::Render();
  }

  /// In reading order.
  std::vector<Run> runs() {
    frames(3);  // Tables and tabs take a frame or two to settle.
    std::vector<Run> all;
    const ImDrawData& data = *ImGui::GetDrawData();
    for (int number = 0; number < data.CmdListsCount; ++number) {
      const ImDrawList& list = *data.CmdLists[number];
      for (const ImDrawCmd& command : list.CmdBuffer) {
        for (unsigned at = 0; at < command.ElemCount; at += 3) {
          // A glyph is two triangles that start at the same corner.
          const int index = static_cast<int>(command.IdxOffset + at);
          if (at != 0 && list.IdxBuffer[index] == list.IdxBuffer[index - 3]) continue;
          add(list.VtxBuffer[list.IdxBuffer[index]], command.ClipRect, all);
        }
      }
    }
    std::sort(all.begin(), all.end(), [](const Run& a, const Run& b) { return a.at.y < b.at.y; });
    for (auto line = all.begin(); line != all.end();) {
      const float top = line->at.y;
      const auto end =
          std::find_if(line, all.end(), [=](const Run& run) { return run.at.y > top + 5; });
      std::sort(line, end, [](const Run& a, const Run& b) { return a.at.x < b.at.x; });
      line = end;
    }
    return all;
  }

  void add(const ImDrawVert& corner, const ImVec4& clip, std::vector<Run>& all) const {
    const auto glyph = glyphs_.find({corner.uv.x, corner.uv.y});
    if (glyph == glyphs_.end()) return;
    const ImVec2 at(corner.pos.x - glyph->second.offset.x, corner.pos.y - glyph->second.offset.y);
    if (at.x + advance_ > clip.z + 1 || at.y + 6 < clip.y || at.y + 6 > clip.w) return;
    const float gap =
        all.empty() || all.back().at.y != at.y
            ? -1
            : (at.x - all.back().at.x) / advance_ - static_cast<float>(all.back().text.size());
    if (gap != 0 && gap != 1) all.push_back(Run{at, ""});
    all.back().text += std::string(gap == 1 ? " " : "") + glyph->second.character;
  }

  ImVec2 find(const std::vector<Run>& all, const std::string& start) {
    for (const Run& run : all) {
      if (run.text == start) return run.at;
    }
    for (const Run& run : all) {
      if (run.text.compare(0, start.size(), start) == 0) return run.at;
    }
    ADD_FAILURE() << "Nothing starts with " << start << " in:" << text();
    return ImVec2(-100, -100);
  }

  std::function<void()> draw_;
  std::map<std::pair<float, float>, Glyph> glyphs_;  // By place in the font's texture.
  float advance_ = 0;
};
