// A small shared game: three players wander, and claim the tiles that they reach first.
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "client.hpp"
#include "server.hpp"

namespace {

void print_state(const std::string& name, std::uint64_t hash) {
  std::cout << name << ": state " << std::hex << hash << '\n';
}

/// 0 if it is no port.
std::uint16_t port_of(const std::string& text) {
  const bool is_number = !text.empty() && text.size() <= 5 &&
                         text.find_first_not_of("0123456789") == std::string::npos;
  return is_number && std::stoi(text) <= 65535 ? static_cast<std::uint16_t>(std::stoi(text)) : 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool is_client = words.size() == 4 && (words[0] == "play" || words[0] == "cheat");
  try {
    if (words.size() == 1 && words[0] == "serve") {
      print_state("server", serve_party(3));
    } else if (is_client && port_of(words[1]) != 0) {
      print_state(words[3], join_party(port_of(words[1]), words[2], words[3], words[0] == "cheat"));
    } else {
      std::cerr << "usage: party serve | party play|cheat PORT FINGERPRINT NAME\n";
      return 2;
    }
  } catch (const std::exception& error) {
    std::cerr << "party: " << error.what() << '\n';
    return 1;
  }
}
