// Shows what a bus does: who raised what, who heard it, and how long that took.
//
//   ev::Tracer tracer(bus);           // at any time; no raise or subscribe changes
//   ...
//   tracer.write_report(std::cout);   // slow handlers, unheard events
//   tracer.write_chrome_trace(json);  // a timeline for ui.perfetto.dev
//   tracer.write_dot(dot);            // a graph for Graphviz
//   tracer.write_causes(std::cerr);   // inside a handler: what led here
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>

#include "bus.hpp"
#include "detail/trace/chrome.hpp"
#include "detail/trace/dot.hpp"
#include "detail/trace/report.hpp"

namespace ev {

/// Records a bus from its construction on. It may be made, read and destroyed inside a handler,
/// and may outlive the bus and any plugin. Use it on the bus's thread.
///
/// The `write_` calls write UTF-8, whatever the stream's locale and flags. A failure to write shows
/// in the stream's state, as usual.
class Tracer {
 public:
  /// The timeline keeps the newest `capacity` records, of 64 bytes at most: one per raise, handler
  /// call, post and drain. It may be from 0 to 16,777,216. Totals and causes do not depend on it.
  explicit Tracer(Bus& bus, std::size_t capacity = 65536) {
    if (capacity <= detail::trace::largest_ring) {
      recording_.start(bus, capacity);
    } else {
      detail::report_message(&detail::Access::core(bus),
                             "a Tracer cannot keep " + detail::decimal(capacity) +
                                 " records. Ask for at most " +
                                 detail::decimal(detail::trace::largest_ring) + ".");
    }
  }
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// How many of the oldest records the timeline has lost.
  std::uint64_t dropped() const noexcept { return recording_.ring().dropped(); }

  /// The timeline as Chrome trace JSON: nested slices for raises and handlers, an arrow from each
  /// post, timer or mailbox send to its delivery, and a mark per drain.
  void write_chrome_trace(std::ostream& out) const {
    write(out, detail::trace::ChromeTrace(recording_).text());
  }

  /// A Graphviz graph of events, their handlers, and what those raised or posted, with counts.
  void write_dot(std::ostream& out) const {
    write(out, detail::trace::DotGraph(recording_).text());
  }

  /// Calls and times per event and handler, events that nobody heard, handlers that never ran, and
  /// who stopped an event. Like the graph, it covers dropped records too.
  void write_report(std::ostream& out) const { write(out, detail::trace::report_on(recording_)); }

  /// From inside a handler: what led to it, newest first, across posts and timers, back to a call
  /// from outside any handler. Of a long chain it keeps the start and at least 32 newest steps.
  void write_causes(std::ostream& out) const { write(out, recording_.causes()); }

 private:
  // The text is complete first, because writing to the stream may itself raise events.
  static void write(std::ostream& out, const std::string& text) {
    out.write(text.data(), static_cast<std::streamsize>(text.size()));
  }

  detail::trace::Recording recording_;
};

}  // namespace ev
