// Shows what a bus does: who raised what, who heard it, and how long that took.
//
//   ev::Tracer tracer(bus);           // at any time; no raise or subscribe changes
//   ...
//   tracer.write_report(std::cout);   // slow handlers, unheard events
//   tracer.write_chrome_trace(json);  // a timeline for ui.perfetto.dev
//   tracer.write_dot(dot);            // a graph for Graphviz
//   tracer.write_causes(std::cerr);   // inside a handler: what led here
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <type_traits>

#include "bus.hpp"
#include "detail/trace/values.hpp"

namespace ev {

class Catalog;

/// Records a bus from its construction on. It may be made, read and destroyed inside a handler,
/// and may outlive the bus and any plugin. Use it on the bus's thread.
///
/// Besides the timeline, its memory grows with the number of events, source lines, live
/// subscriptions and pending posts, never with time. If memory runs out, tracing stops and every
/// output says so. A call that is under way is counted, but its time is not.
///
/// The `write_` calls write UTF-8, whatever the stream's locale and flags, with `\xNN` for control
/// characters and invalid bytes in names. A failure to write shows in the stream's state, as usual.
///
/// A method's class is always known, and so is its name if it is bound at compile time. A virtual
/// method that is given as a pointer shows its class alone. Other methods, free functions and the
/// calls from outside any handler are known by address, which is shown as:
/// - Linux: the function, and for a call its file and line if the build has debug information. The
///   `write_` calls run `addr2line`, once for each address, and wait for it. A binary that was
///   rebuilt since it was loaded is not read. Without an answer it is as on macOS, with no symbol
///   before glibc 2.34.
/// - macOS: the module and an offset from its base, as in `game+0x53e3`, and any exported symbol.
/// - Windows: the module and the offset. MinGW's `addr2line` wants the image base added.
/// - Emscripten: `an unknown place`.
class Tracer {
 public:
  /// The timeline keeps the newest `capacity` records, of 64 bytes at most: one per raise, handler
  /// call, post and drain. It may be from 0 to 16,777,216. Totals and causes do not depend on it.
  /// All are allocated at once, and writing the timeline takes a few hundred bytes more for each.
  explicit Tracer(Bus& bus, std::size_t capacity = 65536);

  /// Traces a Catalog's bus. The timeline then holds the fields of exposed events, as they
  /// were raised: up to 32 values and 256 bytes of text for each raise, in memory besides the
  /// records'. A raise that had more is marked `fields cut short`.
  template <class AnyCatalog,
            class = typename std::enable_if<std::is_same<AnyCatalog, Catalog>::value>::type>
  explicit Tracer(AnyCatalog& catalog, std::size_t capacity = 65536)
      : Tracer(detail::Access::state(catalog)->bus, capacity) {
    keep_values(detail::Access::state(catalog));
  }
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// How many of the oldest records the timeline has lost.
  std::uint64_t dropped() const noexcept;

  /// The timeline as Chrome trace JSON: nested slices for raises and handlers, an arrow from each
  /// post, timer or mailbox send to its delivery, and a mark per drain. An arrow needs both of its
  /// ends to be among the records that are kept.
  void write_chrome_trace(std::ostream& out) const;

  /// A Graphviz graph of events, their handlers, and what those raised or posted, with counts. An
  /// event has fewer raises than posts if some were replaced, cancelled or are still pending. Names
  /// are cut after 384 characters.
  void write_dot(std::ostream& out) const;

  /// Calls and times per event and handler, events that nobody heard, handlers that never ran, and
  /// who stopped an event. Like the graph, it covers dropped records too.
  void write_report(std::ostream& out) const;

  /// From inside a handler: what led to it, newest first, across posts and timers, back to a call
  /// from outside any handler. Of a long chain it keeps the start and at least 32 newest steps.
  /// What was posted before tracing began comes from `an unknown place`. For a raise that is an
  /// optimised tail call, the line may be that of the function's caller.
  void write_causes(std::ostream& out) const;

 private:
  Tracer(const detail::WeakBus& bus, std::size_t capacity);

  template <class State>
  void keep_values(const detail::Shared<State>& catalog) {
    if (!catalog->bus.is_open() || collector_.ring().capacity() == 0) return;
    values_.reset(new detail::trace::CatalogValues<State>(catalog, collector_));
  }

  static void write(std::ostream& out, const std::string& text);

  detail::trace::Collector collector_;
  std::unique_ptr<detail::trace::FieldValues> values_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/trace/trace.ipp"
#endif

EVENTSYS_END_HEADER
