// The bodies for backlog.hpp.
#pragma once

#include "../fields/wire_name.hpp"
#include "backlog.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Arrival Arrival::of(ArrivalKind kind, PeerId peer, Text bytes) noexcept {
  return Arrival{kind,       LeaveReason::closed, static_cast<std::uint64_t>(peer),
                 bytes,      bytes.size,          Text{"", 0},
                 Text{"", 0}};
}

EVENTSYS_COLD EVENTSYS_IMPL std::string inbox_was_full(std::size_t room) {
  return "the inbox of " + decimal(room) +
         " bytes was full. Poll more often, or raise LinkOptions::inbox_bytes";
}

EVENTSYS_IMPL bool Backlog::push(Arrival arrival, std::size_t largest, std::size_t room) noexcept {
  // Enough to name the event and answer the call.
  const std::size_t envelope = longest_wire_name + 32;
  if (arrival.size > largest && arrival.size > envelope) arrival.bytes.size = envelope;
  const std::size_t end = written_ + arrival.footprint();
  if (end > room) return false;
  if (end > memory_.size()) if_memory_allows([&] { grow(end < room / 2 ? end * 2 : room); });
  if (end > memory_.size()) return false;
  const Arrival::Head head = {arrival.kind,
                              arrival.reason,
                              arrival.id,
                              arrival.size,
                              {arrival.bytes.size, arrival.address.size, arrival.reply_to.size}};
  put(&head, sizeof head);
  put(arrival.bytes.data, arrival.bytes.size);
  put(arrival.address.data, arrival.address.size);
  put(arrival.reply_to.data, arrival.reply_to.size);
  ++count_;
  return true;
}

EVENTSYS_IMPL Arrival Backlog::pop() noexcept {
  Arrival::Head head = {};
  std::memcpy(&head, get(sizeof head).data, sizeof head);
  --count_;
  return Arrival{head.kind,
                 head.reason,
                 head.id,
                 get(head.text_sizes[0]),
                 head.size,
                 get(head.text_sizes[1]),
                 get(head.text_sizes[2])};
}

EVENTSYS_IMPL void Backlog::take_from(Backlog& other) noexcept {
  // What a snapshot or a hitch took is given back after some seconds' polls.
  sparse_turns_ = memory_.size() > 4096 && written_ < memory_.size() / 8 ? sparse_turns_ + 1 : 0;
  if (sparse_turns_ == 200) *this = Backlog();
  read_ = written_ = 0;
  std::swap(*this, other);
}

EVENTSYS_IMPL void Backlog::grow(std::size_t size) {
  memory_.reserve(size);
  memory_.resize(size);
}

EVENTSYS_IMPL std::string Drops::take_report() {
  std::uint64_t left = total_ - reported_;
  std::string report = "a link dropped " + decimal(left) + (left == 1 ? " message." : " messages.");
  for (const Cause& cause : causes_) {
    report += " " + decimal(cause.count) + " because " + cause.reason + ".";
    left -= cause.count;
  }
  if (left != 0) report += " " + decimal(left) + " for other reasons.";
  causes_.clear();
  unseen = false;
  reported_ = total_;
  return report;
}

}  // namespace detail
}  // namespace ev
