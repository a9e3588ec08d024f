// The bodies for incidents.hpp.
#pragma once

#include "incidents.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string name_of(PeerId peer) {
  return "peer " + decimal(static_cast<std::uint64_t>(peer));
}

EVENTSYS_IMPL std::string Incidents::take_report() {
  std::string report;
  report.swap(report_);
  const std::size_t count = count_;
  count_ = 0;
  if (count > most_described) report += " There were " + decimal(count - most_described) + " more.";
  return report;
}

}  // namespace detail
}  // namespace ev
