// Writes the totals as text.
#pragma once

#include <string>

#include "collector.hpp"

namespace ev {
namespace detail {
namespace trace {

std::string report_on(const Collector& collector);

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "report.ipp"
#endif
