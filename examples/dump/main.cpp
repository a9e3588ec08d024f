// Prints any recording as text: dump FILE
#include <eventsys/record.hpp>
#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: dump FILE\n";
    return 2;
  }
  // The file may have been made with higher limits than the defaults.
  ev::WireLimits limits;
  limits.bytes = std::size_t{1} << 30;
  limits.elements = std::size_t{1} << 26;
  limits.depth = 1000;

  std::ifstream file(argv[1], std::ios::binary);
  try {
    if (!ev::print_recording(file, std::cout, limits)) {
      std::cout << "The file is cut here: its recorder did not close it.\n";
    }
  } catch (const ev::Error& error) {
    std::cerr << argv[1] << ": " << error.what() << '\n';
    return 1;
  }
  return std::cout.flush() ? 0 : 1;
}
