// The hero and the level of the first example, unchanged, in two processes:
//
//   rpc level URL    answers one move, and ends
//   rpc hero URL     moves
#include <chrono>
#include <cstdio>
#include <eventsys/nats.hpp>
#include <string>

#include "../hero/world.hpp"

namespace {

void run_level(ev::Link& link) {
  Level level;
  level.open();
  link.serve<Moved>();
  std::puts("The level is open.");
  std::fflush(stdout);
  while (link.is_open() && link.poll() == 0) link.wait_for(std::chrono::seconds(1));
  level.close();
}

void run_hero(ev::Link& link) {
  link.forward<Moved>();
  Hero hero;
  hero.move_to(1037, 576);
  std::printf("The hero moves to (1037, 576), and another process answers: cell 0x%08X\n",
              hero.cell());
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string role = argc == 3 ? argv[1] : "";
  if (role != "hero" && role != "level") {
    std::fputs("Usage: rpc hero|level nats://HOST:PORT\n", stderr);
    return 2;
  }
  ev::NatsOptions options;
  options.url = argv[2];
  options.send_at_once = true;
  ev::NatsTransport nats(options);
  ev::Link link(ev::default_bus(), nats);
  role == "hero" ? run_hero(link) : run_level(link);
  return 0;
} catch (const ev::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
