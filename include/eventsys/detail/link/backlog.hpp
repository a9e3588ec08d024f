// What waits in a link's inbox: messages, packed end to end, and the tally of those that were lost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "../../peer.hpp"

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

  static Arrival of(ArrivalKind kind, PeerId peer, Text bytes) noexcept;

  PeerId peer() const noexcept { return static_cast<PeerId>(id); }
  bool ends_peer() const noexcept {
    return kind == ArrivalKind::left || kind == ArrivalKind::expelled;
  }

  std::size_t footprint() const noexcept {
    return sizeof(Head) + bytes.size + address.size + reply_to.size;
  }
};

std::string inbox_was_full(std::size_t room);

class Backlog {
 public:
  bool empty() const noexcept { return count_ == 0; }
  std::size_t count() const noexcept { return count_; }

  std::size_t bytes() const noexcept { return written_; }

  /// False if that would take more than `room` bytes in all, or more memory than there is.
  bool push(Arrival arrival, std::size_t largest, std::size_t room) noexcept;

  /// The oldest. Its texts are valid until `take_from`.
  Arrival pop() noexcept;

  /// Trades this one's memory, which must be spent, for all that `other` holds.
  void take_from(Backlog& other) noexcept;

 private:
  void grow(std::size_t size);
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
  unsigned sparse_turns_ = 0;  // In a row, in which little of the memory was used.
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

  std::string take_report();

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

#if !defined(EVENTSYS_COMPILED)
#include "backlog.ipp"
#endif
