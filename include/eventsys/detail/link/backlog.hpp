// What waits in a link's inbox: messages, packed end to end, and the tally of those that were lost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "../../error.hpp"
#include "../../peer.hpp"
#include "../fields/wire_name.hpp"
#include "../support/memory.hpp"

namespace ev {
namespace detail {

constexpr std::size_t default_inbox_bytes = std::size_t{16} << 20;

enum class ArrivalKind : std::uint8_t {
  message,
  unserved,  // Word that nobody serves a call.
  joined,    // Its bytes are the offer. Those of the rest say why, for people.
  left,      // The transport has ended the connection.
  expelled,  // The inbox has, and the transport is yet to know.
  refused    // The transport has ended one that never joined.
};

struct Arrival {
  ArrivalKind kind;
  LeaveReason reason;
  std::uint64_t id;  // The call if it is unserved, else the peer.
  Text bytes;        // Only the start, if the message is too large.
  std::size_t size;
  Text address;
  Text reply_to;

  /// What a Backlog holds of it besides its texts.
  struct Head {
    ArrivalKind kind;
    LeaveReason reason;
    std::uint64_t id;
    std::size_t size;
    std::size_t text_sizes[3];
  };

  static Arrival of(ArrivalKind kind, PeerId peer, Text bytes) noexcept {
    return Arrival{kind,       LeaveReason::closed, static_cast<std::uint64_t>(peer),
                   bytes,      bytes.size,          Text{"", 0},
                   Text{"", 0}};
  }

  PeerId peer() const noexcept { return static_cast<PeerId>(id); }
  bool ends_peer() const noexcept {
    return kind == ArrivalKind::left || kind == ArrivalKind::expelled;
  }

  std::size_t footprint() const noexcept {
    return sizeof(Head) + bytes.size + address.size + reply_to.size;
  }
};

EVENTSYS_COLD inline std::string inbox_was_full(std::size_t room) {
  return "the inbox of " + decimal(room) +
         " bytes was full. Poll more often, or raise LinkOptions::inbox_bytes";
}

class Backlog {
 public:
  bool empty() const noexcept { return count_ == 0; }
  std::size_t count() const noexcept { return count_; }

  /// False if that would take more than `room` bytes in all, or more memory than there is.
  bool push(Arrival arrival, std::size_t largest, std::size_t room) noexcept {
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

  /// The oldest. Its texts are valid until `take_from`.
  Arrival pop() noexcept {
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

  /// Trades this one's memory, which must be spent, for all that `other` holds.
  void take_from(Backlog& other) noexcept {
    read_ = written_ = 0;
    std::swap(*this, other);
  }

 private:
  void grow(std::size_t size) {
    memory_.reserve(size);
    memory_.resize(size);
  }
  void put(const void* data, std::size_t size) noexcept {
    if (size != 0) std::memcpy(memory_.data() + written_, data, size);
    written_ += size;
  }
  Text get(std::size_t size) noexcept {
    return Text{memory_.data() + (read_ += size) - size, size};
  }

  std::vector<char> memory_;
  std::size_t read_ = 0;
  std::size_t written_ = 0;
  std::size_t count_ = 0;
};

/// Counts every drop, and keeps the first few reasons for the next report.
class Drops {
 public:
  bool unseen = false;  // Whether any came since the link last looked, and so should end its wait.

  template <class Reason>
  void add(std::uint64_t count, Reason make_reason) noexcept {
    if (count == 0) return;
    total_ += count;
    unseen = true;
    if_memory_allows([&] {
      std::string reason = make_reason();
      for (Cause& cause : causes_) {
        if (cause.reason != reason) continue;
        cause.count += count;
        return;
      }
      if (causes_.size() < 8) causes_.push_back(Cause{std::move(reason), count});
    });
  }

  /// Counts one that is made known in another way.
  void add_unreported() noexcept {
    ++total_;
    ++reported_;
  }

  std::uint64_t total() const noexcept { return total_; }
  bool unreported() const noexcept { return total_ != reported_; }

  std::string take_report() {
    std::uint64_t left = total_ - reported_;
    std::string report =
        "a link dropped " + decimal(left) + (left == 1 ? " message." : " messages.");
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

 private:
  struct Cause {
    std::string reason;
    std::uint64_t count;
  };

  std::vector<Cause> causes_;
  std::uint64_t total_ = 0;
  std::uint64_t reported_ = 0;
};

}  // namespace detail
}  // namespace ev
