// The bodies for log.hpp.
#pragma once

#include "fields_text.hpp"
#include "log.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL Log::Log(const CatalogState& catalog, trace::Collector& collector)
    : catalog_(catalog), collector_(collector), entries_(capacity) {}

EVENTSYS_IMPL const LogEntry& Log::operator[](std::uint64_t number) const noexcept {
  return entries_[static_cast<std::size_t>(number % capacity)];
}

EVENTSYS_IMPL void Log::on_raise_begin(const RaiseInfo& raise, int frame) {
  const std::size_t depth = collector_.depth();
  if (open_.size() < depth) open_.resize(depth);
  open_[depth - 1] = 0;
  if (is_frozen || !key_filter.may_pass(raise.key) || !event_filter.passes(raise.event, catalog_))
    return;
  LogEntry& entry = entries_[static_cast<std::size_t>(next_ % capacity)];
  entry.cause = collector_.cause_of_raise();
  entry.number = open_[depth - 1] = next_++;
  entry.frame = frame;
  entry.ending = trace::Ending::unfinished;
  entry.call_count = 0;
  entry.calls.clear();
  read_fields(catalog_, raise, entry.fields);
  collector_.restart_raise_time();
}

EVENTSYS_IMPL void Log::on_handler_end() {
  LogEntry* const entry = open_at(collector_.depth() - 1);
  if (entry == nullptr) return;
  const trace::Slice& call = collector_.ring().newest();
  if (++entry->call_count > LogEntry::most_calls) entry->calls.pop_back();
  entry->calls.push_back(HandlerCall{call.handler, call.end - call.start, call.ending});
}

EVENTSYS_IMPL void Log::on_raise_end() noexcept {
  if (LogEntry* const entry = open_at(collector_.depth()))
    entry->ending = collector_.ring().newest().ending;
}

EVENTSYS_IMPL LogEntry* Log::open_at(std::size_t depth) noexcept {
  LogEntry& entry = entries_[static_cast<std::size_t>(open_[depth] % capacity)];
  return open_[depth] != 0 && entry.number == open_[depth] ? &entry : nullptr;
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
