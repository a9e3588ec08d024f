// What the tracer adds up. It grows with the events and the lines that subscribe, never with
// raises, keys or ended subscriptions, and holds copies of all names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "handler_name.hpp"

namespace ev {
namespace detail {
namespace trace {

struct Timing {
  std::uint64_t calls = 0;  // Begun, so a handler that writes the report has run.
  Nanoseconds total = 0;
  Nanoseconds worst = 0;
  std::size_t running = 0;

  void begin() noexcept {
    ++calls;
    ++running;
  }
  void end(Nanoseconds taken) noexcept {
    if (--running == 0) total += taken;  // A recursive call's time is within the outer one's.
    if (taken > worst) worst = taken;
  }
};

struct EventTotals;
struct HandlerTotals;

/// How one event came about.
struct Step {
  const EventTotals* event;
  const HandlerTotals* by;  // Null outside any handler.
  EventKey key;
  Route route;
  std::uint32_t sender;
};

struct EventTotals {
  explicit EventTotals(const EventInfo& event);
  bool operator<(const EventTotals& other) const;

  std::uint64_t id;
  std::string name;
  Timing timing;
  std::uint64_t unheard = 0;
  Step first_unheard = {};
  Shared<CodePlace> first_unheard_call;
};

/// All subscriptions of one method or other handler to one event from one line.
struct HandlerTotals {
  HandlerTotals(std::uint64_t handler_id, const EventTotals& heard, std::string path, int number,
                HandlerName named);
  bool operator<(const HandlerTotals& other) const;

  /// `file:line`, without the first `skipped` bytes.
  std::string place(std::size_t skipped = 0) const;
  std::string place(Paths paths) const;
  /// What follows its place, if anything more is known.
  std::string aside() const;
  std::string description(Paths paths = Paths::whole) const;

  std::uint64_t id;
  const EventTotals* event;
  std::string file;
  int line;
  HandlerName name;
  Timing timing;
  Nanoseconds own = 0;  // Outside the raises that it made.
  std::uint64_t subscriptions = 0;
  std::uint64_t stops = 0;
  std::uint64_t throws = 0;
};

/// How often one handler, or code outside any, caused one event by one route.
struct Edge {
  Edge(const HandlerTotals* source, EventTotals& target, Route by)
      : from(source), to(&target), route(by) {}
  bool operator<(const Edge& other) const;

  const HandlerTotals* from;
  EventTotals* to;
  Route route;
  std::uint64_t count = 0;
};

/// What the outputs call the act that starts an event on its route.
const char* verb_for(Route route) noexcept;

class Totals {
 public:
  explicit Totals(CodePlaces& places) noexcept;
  EventTotals& event(const EventInfo& info);

  /// Counts an edge, and returns its event.
  EVENTSYS_INLINE EventTotals& count_edge(const HandlerTotals* from, const EventInfo& to,
                                          Route route) {
    const std::uint64_t id =
        to.id + (from != nullptr ? from->id : 0) + static_cast<unsigned>(route);
    Edge* edge = edges_.find(id);
    if (EVENTSYS_UNLIKELY(edge == nullptr)) edge = &add_edge(id, from, to, route);
    ++edge->count;
    return *edge->to;
  }

  /// The handler of a subscription that is as an observer gets it. A subscription is counted when
  /// it is first seen.
  EVENTSYS_INLINE HandlerTotals& handler(const SubscriptionInfo& subscription) {
    HandlerTotals* known = find_handler(subscription.id, listener_of(subscription).place);
    return EVENTSYS_LIKELY(known != nullptr) ? *known : add_subscription(subscription);
  }

  /// Null for a subscription that has not been seen.
  HandlerTotals* find_handler(std::uint64_t subscription, PoolId place) const noexcept {
    return place < live_.size() && live_[place].subscription == subscription ? live_[place].handler
                                                                             : nullptr;
  }
  /// Null for an event that has not been seen.
  const EventTotals* find_event(std::uint64_t id) const noexcept { return events_.find(id); }

  std::vector<const EventTotals*> events() const;
  std::vector<const HandlerTotals*> handlers() const;
  std::vector<const Edge*> edges() const;

 private:
  struct Live {
    std::uint64_t subscription;
    HandlerTotals* handler;
  };

  Edge& add_edge(std::uint64_t id, const HandlerTotals* from, const EventInfo& to, Route route);
  HandlerTotals& add_subscription(const SubscriptionInfo& subscription);

  CodePlaces& places_;
  OwningTable<EventTotals> events_;
  OwningTable<HandlerTotals> handlers_;
  OwningTable<Edge> edges_;
  std::vector<Live> live_;  // By the place of the subscription's record.
};

/// Handlers' places, each with no more directories than it takes to tell its file from the others.
class ShortPlaces {
 public:
  explicit ShortPlaces(const std::vector<const HandlerTotals*>& handlers);

  const std::string& of(const HandlerTotals& handler) const { return *places_.find(handler.id); }

 private:
  /// Where the tail begins that `path` shares with `other`; one sooner if that is all of `other`.
  static std::size_t where_apart(const std::string& path, const std::string& other) noexcept;

  OwningTable<std::string> places_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "totals.ipp"
#endif
