// The bodies for results.hpp.
#pragma once

#include <algorithm>

#include "results.hpp"

namespace ev {
namespace detail {

/// These bytes never leave the process.
inline WireLimits no_wire_limits() noexcept {
  WireLimits limits;
  limits.bytes = limits.depth = limits.elements = limits.memory = SIZE_MAX;
  return limits;
}

EVENTSYS_IMPL RaiseResults::RaiseResults() : writer_(no_wire_limits()), reader_(no_wire_limits()) {}

EVENTSYS_IMPL std::string RaiseResults::encode(WriteArguments write) {
  try {
    writer_.start();
    write(writer_);
    return writer_.bytes().copy();
  } catch (const WireFault&) {
    return std::string();
  }
}

EVENTSYS_IMPL bool RaiseResults::take(std::uint64_t event, EventKey key, WriteArguments write_given,
                                      Result& taken) {
  const std::string given = encode(write_given);
  const auto find = [&](bool needs_same_arguments) {
    return std::find_if(results_.begin(), results_.end(), [&](const Result& each) {
      return each.event == event && each.key == key &&
             (needs_same_arguments ? each.given == given : !each.written.empty());
    });
  };
  auto found = find(true);
  if (found == results_.end()) found = find(false);
  if (found == results_.end()) return false;
  taken = std::move(*found);
  results_.erase(found);
  return true;
}

EVENTSYS_IMPL Reader& RaiseResults::open(const Result& result) {
  reader_.load(text_of(result.written), 0);
  return reader_;
}

}  // namespace detail
}  // namespace ev
