// The inspector, drawn over the game with Dear ImGui.
#pragma once

#include <SDL.h>

#include <eventsys/catalog.hpp>

#ifdef ARENA_INSPECTOR
#include <imgui.h>
#include <imgui_impl_sdl.h>
#include <imgui_impl_sdlrenderer.h>

#include <eventsys/inspector.hpp>

#include "events.hpp"

class Overlay {
 public:
  Overlay(ev::Catalog& catalog, SDL_Window* window, SDL_Renderer* renderer) : inspector_(catalog) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetStyle().Colors[ImGuiCol_WindowBg].w = 1;  // The field is too busy to read through.
    ImGui_ImplSDL2_InitForSDLRenderer(window);
    ImGui_ImplSDLRenderer_Init(renderer);
    inspector_.label_keys<MobId>([](MobId id) { return is_gold(id) ? "gold mob" : "mob"; });
    inspector_.label_keys<TailId>(
        [](TailId tail) { return "tail of " + std::to_string(owner_of(tail).value()); });
  }

  ~Overlay() {
    ImGui_ImplSDLRenderer_Shutdown();
    ImGui_ImplSDL2_Shutdown();
    ImGui::DestroyContext();
  }

  void toggle() { is_open_ = !is_open_; }

  /// True if the input was meant for the inspector, and not for the game.
  static bool takes(const SDL_Event& event) {
    ImGui_ImplSDL2_ProcessEvent(&event);
    return (event.type == SDL_KEYDOWN && ImGui::GetIO().WantTextInput) ||
           (event.type == SDL_MOUSEBUTTONDOWN && ImGui::GetIO().WantCaptureMouse);
  }

  void draw() {
    ImGui_ImplSDLRenderer_NewFrame();
    ImGui_ImplSDL2_NewFrame();
    ImGui::NewFrame();
    ImGui::SetNextWindowPos(ImVec2(172, 48), ImGuiCond_FirstUseEver);
    if (is_open_) inspector_.draw("eventsys", &is_open_);
    ImGui::Render();
    ImGui_ImplSDLRenderer_RenderDrawData(ImGui::GetDrawData());
  }

 private:
  ev::Inspector inspector_;
  bool is_open_ = false;
};

#else

struct Overlay {
  Overlay(ev::Catalog& /*catalog*/, SDL_Window* /*window*/, SDL_Renderer* /*renderer*/) {}
  void toggle() { SDL_Log("The inspector needs a build with Dear ImGui."); }
  bool takes(const SDL_Event& /*event*/) { return false; }
  void draw() {}
};

#endif
