// The bodies for inbox.hpp.
#pragma once

#include "../../inbox.hpp"

namespace ev {

EVENTSYS_IMPL void Inbox::receive(const char* data, std::size_t size, const char* address,
                                  const char* reply_to) noexcept {
  detail::Arrival arrival = detail::Arrival::of(Kind::message, PeerId::none, {data, size});
  arrival.address = detail::text_of(address);
  arrival.reply_to = detail::text_of(reply_to);
  if (has_peers_) {
    return change([this] {
      drops_.add(1, [] { return std::string("a PeerTransport must use receive_from"); });
    });
  }
  change([&] { add(arrival); });
}

EVENTSYS_IMPL void Inbox::nobody_serves(std::uint64_t call) noexcept {
  detail::Arrival arrival = detail::Arrival::of(Kind::unserved, PeerId::none, {"", 0});
  arrival.id = call;
  if (call != 0) change([&] { add(arrival); });
}

EVENTSYS_IMPL void Inbox::drop(std::uint64_t messages, const std::string& reason) noexcept {
  change([&] { drops_.add(messages, [&] { return reason; }); });
}

EVENTSYS_IMPL void Inbox::close(const std::string& reason) noexcept {
  change([&] { end(reason, false); });
}

EVENTSYS_IMPL void Inbox::join(PeerId peer, const std::string& address,
                               const std::string& offer) noexcept {
  detail::Arrival arrival = detail::Arrival::of(Kind::joined, peer, detail::text_of(offer));
  arrival.address = detail::text_of(address);
  change([&] {
    if (closed_ || (is_server_ && quotas_.has(peer))) return;
    if (is_server_ && !quotas_.add(peer)) return end_for_lack_of_memory();
    add_for_certain(arrival, is_server_ ? quotas_.limits().message_bytes : largest_);
  });
}

EVENTSYS_IMPL void Inbox::receive_from(PeerId peer, const char* data, std::size_t size) noexcept {
  const detail::Arrival arrival = detail::Arrival::of(Kind::message, peer, {data, size});
  change([&] {
    if (!is_server_) return is_paced_ ? add_for_certain(arrival, largest_) : add(arrival);
    const detail::Excess excess = quotas_.charge(arrival);
    if (excess == detail::Excess::none) return add_for_certain(arrival, largest_);
    if (excess != detail::Excess::unknown_peer) expel(peer, excess, size);
  });
}

EVENTSYS_IMPL void Inbox::leave(PeerId peer, LeaveReason reason, const std::string& why) noexcept {
  change([&] {
    if (!is_server_ || quotas_.end(peer)) add_end(Kind::left, peer, reason, why);
  });
}

EVENTSYS_IMPL void Inbox::refuse(const std::string& address, LeaveReason reason,
                                 const std::string& why) noexcept {
  change([&] { add_end(Kind::refused, PeerId::none, reason, why, detail::text_of(address)); });
}

EVENTSYS_IMPL void Inbox::wait(std::chrono::nanoseconds most) {
  std::unique_lock<std::mutex> lock(mutex_);
  sleeping_ = true;
  changed_.wait_for(lock, most, [this] { return has_news(); });
  sleeping_ = false;
}

EVENTSYS_IMPL void Inbox::end_for_lack_of_memory() noexcept { end("memory ran out", true); }

EVENTSYS_IMPL void Inbox::add(const detail::Arrival& arrival) noexcept {
  if (closed_ || waiting_.push(arrival, largest_, room_)) return;
  drops_.add(1, [this] { return detail::inbox_was_full(room_); });
}

EVENTSYS_IMPL void Inbox::add_end(Kind kind, PeerId peer, LeaveReason reason,
                                  const std::string& why, detail::Text address) noexcept {
  detail::Arrival arrival = detail::Arrival::of(kind, peer, detail::text_of(why));
  arrival.reason = reason;
  arrival.address = address;
  add_for_certain(arrival, SIZE_MAX);
}

EVENTSYS_COLD EVENTSYS_IMPL void Inbox::expel(PeerId peer, detail::Excess excess,
                                              std::size_t size) noexcept {
  std::string why;
  detail::if_memory_allows([&] { why = quotas_.describe(excess, size); });
  quotas_.end(peer);
  drops_.add_unreported();
  const bool is_too_large = excess == detail::Excess::message_bytes;
  add_end(Kind::expelled, peer, is_too_large ? LeaveReason::bad_message : LeaveReason::flooding,
          why);
}

EVENTSYS_IMPL void detail::close_in_failure(Inbox& inbox, const std::string& reason) noexcept {
  inbox.change([&] { inbox.end(reason, true); });
}

}  // namespace ev
