#include <cstdio>

#include "world.hpp"

int main() {
  Hero hero;
  Level level;

  level.open();
  hero.move_to(1037, 576);
  std::printf("The hero moves to (1037, 576), and the level answers: cell 0x%08X\n", hero.cell());

  level.close();
  hero.move_to(12, 34);
  std::printf("The hero moves to (12, 34), and nobody listens: still 0x%08X\n", hero.cell());
}
