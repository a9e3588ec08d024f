// The bodies for results.hpp.
#pragma once

#include "results.hpp"

namespace ev {
namespace detail {

/// These bytes never leave the process.
inline WireLimits no_wire_limits() noexcept {
  WireLimits limits;
  limits.bytes = limits.depth = limits.elements = limits.memory = SIZE_MAX;
  return limits;
}

EVENTSYS_IMPL RaiseResults::RaiseResults() : writer_(no_wire_limits()), reader_(no_wire_limits()) {}

EVENTSYS_IMPL RaiseResults::Likeness RaiseResults::likeness(std::uint64_t event, EventKey key,
                                                            WriteArguments write) {
  const std::uint64_t target = key.has_value() ? mix(event, number_of(key)) : event;
  return Likeness{target, mix(target, encode(write).hash())};
}

EVENTSYS_IMPL void RaiseResults::add(const Likeness& raise, bool stopped,
                                     const WriteArguments* write) {
  const Text written = write != nullptr ? encode(*write) : text_of("");
  const Kept result = {{none, none}, written_.size(), written.size != 0, stopped, false};
  written_.append(written.data, written.size);
  kept_.push_back(result);
  enqueue_newest(by_arguments, raise.arguments);
  if (result.is_writable) enqueue_newest(by_target, raise.target);
}

EVENTSYS_IMPL RaiseResults::Result RaiseResults::take(const Likeness& raise) {
  Kept* found = oldest(by_arguments, raise.arguments);
  if (found == nullptr) found = oldest(by_target, raise.target);
  if (found == nullptr) return Result{false, nullptr};
  found->is_taken = true;
  if (!found->is_writable) return Result{found->stopped, nullptr};
  reader_.load(Text{written_.data() + found->written_at, written_.size() - found->written_at}, 0);
  return Result{found->stopped, &reader_};
}

EVENTSYS_IMPL void RaiseResults::clear() noexcept {
  kept_.clear();
  written_.clear();
  for (Table<Queue>& queues : queues_) queues.erase_all();
}

EVENTSYS_IMPL Text RaiseResults::encode(WriteArguments write) {
  try {
    writer_.start();
    write(writer_);
    return writer_.bytes();
  } catch (const WireFault&) {
    return text_of("");
  }
}

EVENTSYS_IMPL void RaiseResults::enqueue_newest(Index index, std::uint64_t hash) {
  const auto newest = static_cast<std::uint32_t>(kept_.size() - 1);
  Queue* const queue = queues_[index].find(hash);
  if (queue == nullptr || queue->first == none) {
    queues_[index].insert(hash) = Queue{newest, newest};
  } else {
    kept_[queue->last].next[index] = newest;
    queue->last = newest;
  }
}

EVENTSYS_IMPL RaiseResults::Kept* RaiseResults::oldest(Index index, std::uint64_t hash) noexcept {
  Queue* const queue = queues_[index].find(hash);
  if (queue == nullptr) return nullptr;
  while (queue->first != none && kept_[queue->first].is_taken)
    queue->first = kept_[queue->first].next[index];
  return queue->first != none ? &kept_[queue->first] : nullptr;
}

}  // namespace detail
}  // namespace ev
