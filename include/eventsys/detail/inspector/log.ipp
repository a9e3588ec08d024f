// The bodies for log.hpp.
#pragma once

#include <cctype>

#include "log.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void LogFilter::set(const std::string& part_of_name, EventKey key) {
  part_ = part_of_name;
  key_ = key;
  verdicts_.clear();
}

EVENTSYS_IMPL bool LogFilter::passes(const EventInfo& event, EventKey key,
                                     const CatalogState& catalog) {
  if (key_.has_value() && key != key_) return false;
  if (part_.empty()) return true;
  if (catalog_version_ != catalog.version()) set(part_, key_);
  catalog_version_ = catalog.version();
  if (const bool* known = verdicts_.find(event.id)) return *known;
  const CatalogEntry* const entry = catalog.find(event.id);
  const bool verdict = holds_part(event.name) || (entry != nullptr && holds_part(entry->name));
  return verdicts_.insert(event.id) = verdict;
}

EVENTSYS_IMPL bool LogFilter::holds_part(const std::string& name) const {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  return std::search(name.begin(), name.end(), part_.begin(), part_.end(), same) != name.end();
}

EVENTSYS_IMPL Log::Log(const CatalogState& catalog, trace::Collector& collector)
    : catalog_(catalog), collector_(collector), entries_(capacity) {}

EVENTSYS_IMPL const LogEntry& Log::operator[](std::uint64_t number) const noexcept {
  return entries_[static_cast<std::size_t>(number % capacity)];
}

EVENTSYS_IMPL void Log::on_raise_begin(const RaiseInfo& raise, int frame) {
  const std::size_t depth = collector_.depth();
  if (open_.size() < depth) open_.resize(depth);
  open_[depth - 1] = 0;
  if (is_frozen || !filter.passes(raise.event, raise.key, catalog_)) return;
  LogEntry& entry = entries_[static_cast<std::size_t>(next_ % capacity)];
  entry.cause = collector_.cause_of_raise();
  entry.number = open_[depth - 1] = next_++;
  entry.frame = frame;
  entry.ending = trace::Ending::unfinished;
  entry.call_count = 0;
  entry.calls.clear();
  if (!completes([&] { catalog_.read_briefly(raise, entry.fields); }))
    entry.fields.entry = Shared<CatalogEntry>();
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
