// What the tracer adds up. It grows with the events and the lines that subscribe, never with
// raises, keys or ended subscriptions, and holds copies of all names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "../../observer.hpp"
#include "../extension/owning_table.hpp"
#include "../support/hash.hpp"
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
  explicit EventTotals(const EventInfo& event) : id(event.id), name(printable(event.name)) {}
  bool operator<(const EventTotals& other) const {
    return std::tie(name, id) < std::tie(other.name, other.id);
  }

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
                HandlerName named)
      : id(handler_id),
        event(&heard),
        file(std::move(path)),
        line(number),
        name(std::move(named)) {}
  bool operator<(const HandlerTotals& other) const {
    return std::tie(*event, file, line, id) <
           std::tie(*other.event, other.file, other.line, other.id);
  }

  /// `file:line`, without the first `skipped` bytes.
  std::string place(std::size_t skipped = 0) const {
    if (file.empty()) return "an unknown line";
    return file.substr(skipped) + ":" + decimal(static_cast<std::uint64_t>(line));
  }
  std::string place(Paths paths) const { return place(hidden_part(file, paths)); }
  /// What follows its place, if anything more is known.
  std::string aside() const {
    const std::string text = name.text();
    return text.empty() ? text : " (" + text + ")";
  }
  std::string description(Paths paths = Paths::whole) const {
    return "the handler of " + event->name + " at " + place(paths) + aside();
  }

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
  bool operator<(const Edge& other) const {
    if (from == other.from) return std::tie(*to, route) < std::tie(*other.to, other.route);
    return from == nullptr || (other.from != nullptr && *from < *other.from);
  }

  const HandlerTotals* from;
  EventTotals* to;
  Route route;
  std::uint64_t count = 0;
};

/// What the outputs call the act that starts an event on its route.
inline const char* verb_for(Route route) noexcept {
  switch (route) {
    case Route::queue:
      return "post";
    case Route::timer:
      return "timer";
    case Route::mailbox:
      return "send";
    case Route::retained:
      return "catch_up";
    case Route::direct:
      break;
  }
  return "raise";
}

class Totals {
 public:
  explicit Totals(CodePlaces& places) noexcept : places_(places) {}

  EventTotals& event(const EventInfo& info) {
    EventTotals* known = events_.find(info.id);
    return known != nullptr ? *known : events_.add(info.id, info);
  }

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

  std::vector<const EventTotals*> events() const { return events_.sorted(); }
  std::vector<const HandlerTotals*> handlers() const { return handlers_.sorted(); }
  std::vector<const Edge*> edges() const { return edges_.sorted(); }

 private:
  struct Live {
    std::uint64_t subscription;
    HandlerTotals* handler;
  };

  EVENTSYS_COLD Edge& add_edge(std::uint64_t id, const HandlerTotals* from, const EventInfo& to,
                               Route route) {
    return edges_.add(id, from, event(to), route);
  }

  // The file counts by its text: after a plugin is reloaded, its address means nothing. Code
  // counts by its place in a page, which stays the same.
  EVENTSYS_NOINLINE HandlerTotals& add_subscription(const SubscriptionInfo& subscription) {
    const char* file = subscription.where.file != nullptr ? subscription.where.file : "";
    const int line = subscription.where.line;
    std::uint64_t id = mix(subscription.event.id, static_cast<std::uint64_t>(line));
    const HandlerClues clues = clues_to(listener_of(subscription));
    for (const char* text : {file, clues.spelled != nullptr ? clues.spelled : ""}) {
      id = hash_bytes(text, std::strlen(text), id);
    }
    id = mix(id, reinterpret_cast<std::uintptr_t>(clues.code) % 4096);
    HandlerTotals* known = handlers_.find(id);
    if (known == nullptr) {
      known = &handlers_.add(id, id, event(subscription.event), printable(file), line,
                             HandlerName(clues, places_));
    }
    const PoolId place = listener_of(subscription).place;
    if (place >= live_.size()) live_.resize(std::size_t{place} + 1);
    live_[place] = Live{subscription.id, known};
    ++known->subscriptions;
    return *known;
  }

  CodePlaces& places_;
  OwningTable<EventTotals> events_;
  OwningTable<HandlerTotals> handlers_;
  OwningTable<Edge> edges_;
  std::vector<Live> live_;  // By the place of the subscription's record.
};

/// Handlers' places, each with no more directories than it takes to tell its file from the others.
class ShortPlaces {
 public:
  explicit ShortPlaces(const std::vector<const HandlerTotals*>& handlers) {
    for (const HandlerTotals* handler : handlers) {
      const std::string& file = handler->file;
      std::size_t needed_from = file.size();
      for (const HandlerTotals* other : handlers) {
        const std::size_t apart = where_apart(file, other->file);
        if (apart < needed_from && other->file != file) needed_from = apart;
      }
      // In a path with slashes, a backslash may be part of a name.
      const char separator = file.find('/') != std::string::npos ? '/' : '\\';
      const std::size_t start = needed_from != 0 ? file.rfind(separator, needed_from - 1) + 1 : 0;
      places_.add(handler->id, handler->place(start));
    }
  }

  const std::string& of(const HandlerTotals& handler) const { return *places_.find(handler.id); }

 private:
  /// Where the tail begins that `path` shares with `other`; one sooner if that is all of `other`.
  static std::size_t where_apart(const std::string& path, const std::string& other) noexcept {
    std::size_t at = path.size();
    std::size_t other_at = other.size();
    for (; at != 0 && other_at != 0 && path[at - 1] == other[other_at - 1]; --at) --other_at;
    return other_at == 0 && at != 0 ? at - 1 : at;
  }

  OwningTable<std::string> places_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev
