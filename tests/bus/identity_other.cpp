// The other source file of identity_test.cpp.
#include "identity_shared.hpp"

namespace {
struct Hidden {
  char other_layout[3];
};
}  // namespace

void subscribe_elsewhere(ev::Bus& bus, int& hidden_calls, int& shared_calls) {
  bus.subscribe<Hidden>([&hidden_calls](const Hidden&) { ++hidden_calls; });
  bus.subscribe<game::Shared>([&shared_calls](int) { ++shared_calls; });
}

void raise_hidden_elsewhere(ev::Bus& bus) { bus.raise(Hidden{}); }
