// What an Inspector adds to a frame of 1,000 raises: watching them, and laying out its window.
#include "table.hpp"

#ifdef BENCH_INSPECTOR
#include <imgui_internal.h>

#include <cstdint>
#include <eventsys/inspector.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "workload.hpp"

namespace {

struct Hurt {
  int amount;
  float x;
  float y;
  std::string source;
  EVENTSYS_FIELDS(amount, x, y, source);
};

template <int Number>
struct Other {
  int amount;
};

struct Mob {
  template <class E>
  void hear(const E& event) {
    sum += event.amount;
  }
  long sum = 0;
};

enum class View { none, listeners, log };
constexpr int raises_per_frame = 1000;
constexpr int other_events = 20;

/// A game whose raises go to mobs at random keys, but for one of each other event.
class Game {
 public:
  Game(int mobs, View view) : mobs_(static_cast<std::size_t>(mobs)) {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = ImVec2(1920, 1080);
    io.Fonts->Build();
    catalog_.expose<Hurt>();
    for (std::size_t key = 0; key < mobs_.size(); ++key) {
      bus_.at(key).subscribe<Hurt>(&mobs_[key], &Mob::hear<Hurt>);
    }
    for_each_other([this]<class E>(E) { bus_.subscribe<E>(mobs_.data(), &Mob::hear<E>); });
    if (view == View::none) return;
    inspector_.emplace(catalog_);
    for (int count = 0; count < 5; ++count) frame();
    if (view == View::log) click(75, 37);
    click(200, 99);
    for (int count = 0; count < 60; ++count) frame();
  }
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  ~Game() { ImGui::DestroyContext(); }

  void frame() {
    for_each_other([this](auto event) { bus_.raise(event); });
    for (int count = other_events; count < raises_per_frame; ++count) {
      const std::size_t key = dice_.below(static_cast<std::uint32_t>(mobs_.size()));
      bus_.at(key).raise(Hurt{count, 1.5F, 2.5F, "a trap"});
    }
    ImGui::NewFrame();
    ImGui::SetNextWindowPos(ImVec2(0, 0));
    if (inspector_) inspector_->draw();
    ImGui::Render();
  }

  /// Whether the clicks have opened the part of the window with this name.
  static bool shows(const std::string& part) {
    for (const ImGuiWindow* window : ImGui::GetCurrentContext()->Windows) {
      if (window->Active && std::string(window->Name).find(part) != std::string::npos) return true;
    }
    return false;
  }

 private:
  template <class Action>
  static void for_each_other(const Action& action) {
    [&]<int... Numbers>(std::integer_sequence<int, Numbers...>) {
      (action(Other<Numbers>{1}), ...);
    }(std::make_integer_sequence<int, other_events>());
  }

  void click(float x, float y) {
    ImGui::GetIO().MousePos = ImVec2(x, y);
    for (const bool is_down : {false, false, true, false, false, false}) {
      ImGui::GetIO().MouseDown[0] = is_down;
      frame();
    }
  }

  ev::Bus bus_;
  ev::Catalog catalog_{bus_};
  std::vector<Mob> mobs_;
  std::optional<ev::Inspector> inspector_;
  bench::Dice dice_;
};

bench::Body play(int mobs, View view) {
  return [=](benchmark::State& state) {
    Game game(mobs, view);
    for (auto _ : state) game.frame();
    if (view != View::none && !Game::shows(view == View::log ? "/entry" : "/listeners")) {
      state.SkipWithError("the window does not show what the row names");
    }
  };
}

void add_rows(const std::string& title, int mobs, View view) {
  const bench::Work& work = bench::work("Inspector: " + title)
                                .ours(play(mobs, view))
                                .peer("uninspected", play(mobs, View::none));
  bench::figure("Inspector: " + title + ", added", [&work] {
    bench::Figure added;
    added.ours = (work.best_ns() - work.best_ns("uninspected")) / 1e6;
    added.unit = "ms";
    added.at_most = 0.5;
    return added;
  });
}

const bench::Section rows(55, [] {
  add_rows("a frame with 1,000 listeners, listed", 1000, View::listeners);
  add_rows("a frame with 1,000 listeners, and the log", 1000, View::log);
  add_rows("a frame with 100,000 listeners, listed", 100000, View::listeners);
});

}  // namespace
#else
#include <cstdio>

const bench::Section inspector_skipped(55, [] {
  std::puts("The inspector is skipped: Dear ImGui is not installed.");
});
#endif
