// Draws the game with SDL2, and raises its input.
#pragma once

#include <SDL.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "game.hpp"
#include "overlay.hpp"

class Window : ev::Listener {
 public:
  Window(ev::Bus& bus, ev::Catalog& catalog) : bus_(bus) {
    if (SDL_CreateWindowAndRenderer(field_width, field_height, 0, &window_, &renderer_) != 0) {
      throw std::runtime_error(std::string("cannot open a window: ") + SDL_GetError());
    }
    SDL_SetWindowTitle(window_,
                       "arena: click to blast, P to pause, H for the HUD, F1 for the inspector");
    overlay_ = std::make_unique<Overlay>(catalog, window_, renderer_);
    bus.subscribe<Blast>(this, &Window::flash);
  }

  ~Window() {
    overlay_.reset();
    SDL_DestroyRenderer(renderer_);
    SDL_DestroyWindow(window_);
    SDL_Quit();
  }

  /// Raises the input that has come, if `raises` is set. False once the window is closed.
  bool poll(bool raises) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
      if (key == SDLK_F1) overlay_->toggle();
      if (overlay_->takes(event)) continue;
      if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return false;
      if (!raises) continue;
      if (key == SDLK_p) bus_.raise(Key::pause);
      if (key == SDLK_h) bus_.raise(Key::hud);
      if (event.type == SDL_MOUSEBUTTONDOWN) bus_.raise(Click{{event.button.x, event.button.y}});
    }
    return true;
  }

  /// Shows the frame, and waits until the next is due.
  void draw(const Game& game) {
    fill(0x12151C, {0, 0, field_width, field_height});
    for (const Mob& mob : game.horde.mobs()) {
      const int size = mob.is_elite() ? 7 : 2;
      fill(mob.is_elite()   ? 0xFFC83C
           : mob.health < 3 ? 0xE8604C
                            : 0x5CB87A,
           {mob.at.x, mob.at.y, size, size});
      if (mob.has_tail) fill(0xC8962C, {mob.tail_tip().x, mob.at.y + 2, Mob::tail_length, 3});
    }
    draw_flash();
    draw_minimap(game.minimap);
    fill(0x39425A, {Menu::button.x - 16, Menu::button.y - 16, 32, 32});
    for (const int x : {-8, 3}) fill(0xFFFFFF, {Menu::button.x + x, Menu::button.y - 9, 5, 18});
    write(game.hud ? game.hud->text() : "press h for the hud", {16, 16}, 3);
    if (game.menu.is_open() || !game.player) {
      write(game.player ? "paused" : "loading", {field_width / 2 - 120, field_height / 2 - 25}, 10);
    }
    overlay_->draw();
    SDL_RenderPresent(renderer_);

    const auto frame = std::chrono::duration_cast<Clock::duration>(Frames(1));
    next_frame_ = std::max(next_frame_ + frame, Clock::now());
    std::this_thread::sleep_until(next_frame_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void flash(const Blast& blast) { flash_ = {blast.at, std::clamp(blast.radius, 0, field_width)}; }

  void fill(std::uint32_t colour, SDL_Rect area) {
    SDL_SetRenderDrawColor(renderer_, Uint8(colour >> 16), Uint8(colour >> 8), Uint8(colour), 255);
    SDL_RenderFillRect(renderer_, &area);
  }

  void draw_flash() {
    for (int y = -flash_.radius; y < flash_.radius; ++y) {
      const int half = static_cast<int>(SDL_sqrt(flash_.radius * flash_.radius - y * y));
      fill(0xFFE9B0, {flash_.at.x - half, flash_.at.y + y, 2 * half, 1});
    }
    flash_.radius = flash_.radius * 3 / 4;
  }

  void draw_minimap(const Minimap& minimap) {
    SDL_Rect cell = {0, field_height - 96, 8, 8};
    for (const Minimap::Row& row : minimap.cells()) {
      cell.x = 16;
      for (const int count : row) {
        fill(0x203050U + 0x000102U * static_cast<unsigned>(std::min(count, 85)), cell);
        cell.x += cell.w;
      }
      cell.y += cell.h;
    }
  }

  /// Writes in a font of 3 by 5 dots, with an octal digit for each row.
  void write(std::string_view text, Point at, int dot) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789-";
    constexpr int shapes[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755,
                              072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644,
                              025563, 065655, 034216, 072222, 055557, 055552, 055775, 055255,
                              055222, 071247, 075557, 026227, 071747, 071317, 055711, 074717,
                              074757, 071122, 075757, 075717, 000700};
    const int width = 4 * dot * static_cast<int>(text.size());
    fill(0x39425A, {at.x - 2 * dot, at.y - 2 * dot, width + 3 * dot, 9 * dot});
    for (const char letter : text) {
      const std::size_t index = letters.find(letter);
      for (int bit = 0; index != std::string_view::npos && bit < 15; ++bit) {
        if ((shapes[index] >> (14 - bit) & 1) == 0) continue;
        fill(0xFFFFFF, {at.x + bit % 3 * dot, at.y + bit / 3 * dot, dot, dot});
      }
      at.x += 4 * dot;
    }
  }

  ev::Bus& bus_;
  SDL_Window* window_ = nullptr;
  SDL_Renderer* renderer_ = nullptr;
  std::unique_ptr<Overlay> overlay_;
  Blast flash_ = {};
  Clock::time_point next_frame_;
};
