// The bodies for totals.hpp.
#pragma once

#include <cstring>
#include <tuple>
#include <utility>

#include "totals.hpp"

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL EventTotals::EventTotals(const EventInfo& event)
    : id(event.id), name(printable(event.name)) {}

EVENTSYS_IMPL bool EventTotals::operator<(const EventTotals& other) const {
  return std::tie(name, id) < std::tie(other.name, other.id);
}

EVENTSYS_IMPL HandlerTotals::HandlerTotals(std::uint64_t handler_id, const EventTotals& heard,
                                           std::string path, int number, HandlerName named)
    : id(handler_id), event(&heard), file(std::move(path)), line(number), name(std::move(named)) {}

EVENTSYS_IMPL bool HandlerTotals::operator<(const HandlerTotals& other) const {
  return std::tie(*event, file, line, id) <
         std::tie(*other.event, other.file, other.line, other.id);
}

EVENTSYS_IMPL std::string HandlerTotals::place(std::size_t skipped) const {
  if (file.empty()) return "an unknown line";
  return file.substr(skipped) + ":" + decimal(static_cast<std::uint64_t>(line));
}

EVENTSYS_IMPL std::string HandlerTotals::place(Paths paths) const {
  return place(hidden_part(file, paths));
}

EVENTSYS_IMPL std::string HandlerTotals::aside() const {
  const std::string text = name.text();
  return text.empty() ? text : " (" + text + ")";
}

EVENTSYS_IMPL std::string HandlerTotals::description(Paths paths) const {
  return "the handler of " + event->name + " at " + place(paths) + aside();
}

EVENTSYS_IMPL bool Edge::operator<(const Edge& other) const {
  if (from == other.from) return std::tie(*to, route) < std::tie(*other.to, other.route);
  return from == nullptr || (other.from != nullptr && *from < *other.from);
}

EVENTSYS_IMPL const char* verb_for(Route route) noexcept {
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

EVENTSYS_IMPL Totals::Totals(CodePlaces& places) noexcept : places_(places) {}

EVENTSYS_IMPL EventTotals& Totals::event(const EventInfo& info) {
  EventTotals* known = events_.find(info.id);
  return known != nullptr ? *known : events_.add(info.id, info);
}

EVENTSYS_IMPL std::vector<const EventTotals*> Totals::events() const { return events_.sorted(); }

EVENTSYS_IMPL std::vector<const HandlerTotals*> Totals::handlers() const {
  return handlers_.sorted();
}

EVENTSYS_IMPL std::vector<const Edge*> Totals::edges() const { return edges_.sorted(); }

EVENTSYS_COLD EVENTSYS_IMPL Edge& Totals::add_edge(std::uint64_t id, const HandlerTotals* from,
                                                   const EventInfo& to, Route route) {
  return edges_.add(id, from, event(to), route);
}

// The file counts by its text: after a plugin is reloaded, its address means nothing. Code
// counts by its place in a page, which stays the same.
EVENTSYS_NOINLINE EVENTSYS_IMPL HandlerTotals& Totals::add_subscription(
    const SubscriptionInfo& subscription) {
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

EVENTSYS_IMPL ShortPlaces::ShortPlaces(const std::vector<const HandlerTotals*>& handlers) {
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

EVENTSYS_IMPL std::size_t ShortPlaces::where_apart(const std::string& path,
                                                   const std::string& other) noexcept {
  std::size_t at = path.size();
  std::size_t other_at = other.size();
  for (; at != 0 && other_at != 0 && path[at - 1] == other[other_at - 1]; --at) --other_at;
  return other_at == 0 && at != 0 ? at - 1 : at;
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
