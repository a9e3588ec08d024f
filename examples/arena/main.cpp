// A small game on eventsys. Run it with --help.
#include <eventsys/catalog.hpp>
#include <iostream>
#include <optional>

#include "flags.hpp"
#include "game.hpp"
#include "input.hpp"
#include "mod.hpp"
#include "tape.hpp"
#include "tracing.hpp"

#ifdef ARENA_WINDOW
#include "window.hpp"
#else
struct Window {
  Window(ev::Bus& /*bus*/, ev::Catalog& /*catalog*/) {
    throw std::runtime_error("--window needs a build with SDL2");
  }
  bool poll(bool /*raises*/) { return false; }
  void draw(const Game& /*game*/) {}
};
#endif

namespace {

/// What a mod can reach, and what the inspector and the timeline show with values.
template <class... Events>
void expose(ev::Catalog& catalog) {
  (catalog.expose<Events>(), ...);
}

void play(const Flags& flags) {
  ev::Bus bus;
  ev::Catalog catalog(bus);
  expose<Key, Click, Tick, Blast, Damage, Died, Score, Objective, Reward, Defeat>(catalog);
  const Tracing tracing(catalog, flags);
  Tape tape(bus, flags);
  Game game(bus);
  std::optional<Mod> mod;
  if (!flags.mod.empty()) mod.emplace(catalog, flags.mod);
  Autopilot autopilot(flags.seed);
  std::optional<Window> window;
  if (flags.window) window.emplace(bus, catalog);

  const bool live = flags.replay.empty();
  std::optional<Loader> loader;
  if (live) {
    bus.raise<NewGame>(flags.seed);
    loader.emplace(bus);
  }

  std::uint32_t frame = 0;
  for (; !window || window->poll(live); ++frame) {
    if (!loader) {
      if (!tape.play_frame()) break;
    } else if (window) {
      loader->poll();
    } else {
      if (frame == flags.frames) break;
      loader->finish();
      autopilot.play(bus, frame);
    }
    game.update();
    tape.end_frame(game.state_hash());
    if (window) window->draw(game);
  }

  if (!tape.close()) std::cerr << "arena: the recording is cut short\n";
  tracing.write_files();
  std::cout << frame << " frames, " << game.horde.mobs().size() << " mobs, "
            << (game.hud ? game.hud->text() : "no HUD") << "\nstate hash " << std::hex
            << game.state_hash() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Flags flags(argc, argv);
    if (flags.help) {
      std::cout << usage;
    } else {
      play(flags);
    }
  } catch (const std::invalid_argument& error) {
    std::cerr << "arena: " << error.what() << '\n' << usage;
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "arena: " << error.what() << '\n';
    return 1;
  }
}
