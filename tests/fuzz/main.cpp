// All libFuzzer targets in one program: fuzzer --recording|--link|--peer [libFuzzer's arguments]
#include <cstdio>
#include <string>

#include "link.hpp"
#include "peer.hpp"
#include "recording.hpp"

namespace {
void (*target)(const std::uint8_t* data, std::size_t size);
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::string name = *argc > 1 ? (*argv)[1] : "";
  target = name == "--recording" ? fuzz_recording::run
           : name == "--link"    ? fuzz_link::run
           : name == "--peer"    ? fuzz_peer::run
                                 : nullptr;
  if (target != nullptr) return 0;
  std::fputs("The first argument must be --recording, --link or --peer.\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target(data, size);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
