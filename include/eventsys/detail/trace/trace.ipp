// The bodies for trace.hpp.
#pragma once

#include "../../trace.hpp"
#include "chrome.hpp"
#include "dot.hpp"
#include "report.hpp"

namespace ev {

EVENTSYS_IMPL Tracer::Tracer(Bus& bus, std::size_t capacity)
    : Tracer(detail::WeakBus(bus), capacity) {}

EVENTSYS_IMPL std::uint64_t Tracer::dropped() const noexcept { return collector_.ring().dropped(); }

EVENTSYS_IMPL void Tracer::write_chrome_trace(std::ostream& out) const {
  write(out, detail::trace::ChromeTrace(collector_.look_up_names(), values_.get()).text());
}

EVENTSYS_IMPL void Tracer::write_dot(std::ostream& out) const {
  write(out, detail::trace::DotGraph(collector_.look_up_names()).text());
}

EVENTSYS_IMPL void Tracer::write_report(std::ostream& out) const {
  write(out, detail::trace::report_on(collector_.look_up_names()));
}

EVENTSYS_IMPL void Tracer::write_causes(std::ostream& out) const {
  write(out, collector_.causes());
}

EVENTSYS_IMPL Tracer::Tracer(const detail::WeakBus& bus, std::size_t capacity) : collector_(bus) {
  if (capacity > detail::trace::largest_ring) {
    bus.report("a Tracer cannot keep " + detail::decimal(capacity) + " records. Ask for at most " +
               detail::decimal(detail::trace::largest_ring) + ".");
  } else if (bus.is_open()) {
    collector_.start(capacity);
  }
}

// The text is complete first, because writing to the stream may itself raise events.
EVENTSYS_IMPL void Tracer::write(std::ostream& out, const std::string& text) {
  out.write(text.data(), static_cast<std::streamsize>(text.size()));
}

}  // namespace ev
