// Where a transport leaves what arrives for its link. transport.hpp shows how.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "detail/link/quotas.hpp"
#include "peer.hpp"

namespace ev {

class Inbox;
class PeerTransport;
class Transport;
namespace detail {
class EnetTransport;
class Port;
/// Closes, and has the link tell the bus's error handler why.
void close_in_failure(Inbox& inbox, const std::string& reason) noexcept;
}  // namespace detail

/// Where a transport leaves what arrives, until the link is polled. Any thread may use it, also
/// after the link and the transport are gone.
class Inbox {
 public:
  /// Copies one whole message, or counts it as dropped if there is no room. If `address` is given,
  /// the link checks that the message belongs there; for replies it is "reply". A PeerTransport
  /// must use `receive_from` in its place. A call's `reply_to` is yours to choose, and comes back
  /// as its reply's `Outgoing::address`.
  void receive(const char* data, std::size_t size, const char* address = "",
               const char* reply_to = "") noexcept;

  /// Ends the call that had this `Outgoing::call`, because nobody is there to serve it.
  void nobody_serves(std::uint64_t call) noexcept;

  /// Counts lost messages. The next poll reports them with `reason`.
  void drop(std::uint64_t messages, const std::string& reason) noexcept;

  /// Says that nothing more will arrive. The link closes once it has handled what did.
  void close(const std::string& reason) noexcept;

  // The calls for a PeerTransport.

  /// On a server: a client has connected, and the link is to admit or refuse it. Give it an id that
  /// you never use again, other than `none` and `server`. On a client: the server has admitted it,
  /// and `peer` is `PeerId::server`. The arguments become a PeerJoined.
  void join(PeerId peer, const std::string& address, const std::string& offer = "") noexcept;

  /// Copies one whole message from a peer that has joined and not left; others are ignored. A
  /// server's link drops a peer that goes past its PeerLimits.
  void receive_from(PeerId peer, const char* data, std::size_t size) noexcept;

  /// A peer's connection has ended, other than by `PeerTransport::disconnect`. The arguments become
  /// a PeerLeft.
  void leave(PeerId peer, LeaveReason reason, const std::string& why) noexcept;

  /// On a server: a connection has ended for which you never called `join`. The arguments become a
  /// PeerRefused.
  void refuse(const std::string& address, LeaveReason reason, const std::string& why) noexcept;

 private:
  using Kind = detail::ArrivalKind;

  friend class Transport;
  friend class PeerTransport;
  friend class detail::EnetTransport;
  friend class detail::Port;
  friend void detail::close_in_failure(Inbox&, const std::string&) noexcept;

  Inbox() = default;

  template <class Change>
  void change(Change apply) noexcept {
    std::unique_lock<std::mutex> lock(mutex_);
    apply();
    const bool wake = sleeping_;
    sleeping_ = false;
    lock.unlock();
    if (wake) changed_.notify_one();
  }

  void wait(std::chrono::nanoseconds most);

  // The private calls from here on need the lock.

  template <class Reason>
  void end(const Reason& reason, bool is_failure) noexcept {
    if (closed_) return;
    closed_ = true;
    has_failure_to_report_ = is_failure;
    detail::if_memory_allows([&] { why_closed_ = reason; });
  }

  void end_for_lack_of_memory() noexcept;
  void add(const detail::Arrival& arrival) noexcept;

  // Peers have quotas in place of a shared room, so that one cannot crowd out another.
  void add_for_certain(const detail::Arrival& arrival, std::size_t largest) noexcept {
    if (!closed_ && !waiting_.push(arrival, largest, SIZE_MAX)) end_for_lack_of_memory();
  }

  void add_end(Kind kind, PeerId peer, LeaveReason reason, const std::string& why,
               detail::Text address = {"", 0}) noexcept;
  void expel(PeerId peer, detail::Excess excess, std::size_t size) noexcept;

  bool has_news() const noexcept { return !waiting_.empty() || drops_.unseen || closed_; }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool sleeping_ = false;
  detail::Backlog waiting_;
  detail::Drops drops_;
  std::size_t room_ = detail::default_inbox_bytes;
  std::size_t largest_ = detail::default_inbox_bytes;
  bool closed_ = false;
  bool has_failure_to_report_ = false;
  std::string why_closed_;
  bool has_peers_ = false;  // Its transport is a PeerTransport.
  bool is_server_ = false;
  bool is_paced_ = false;  // Its transport stops receiving in time, so nothing need be dropped.
  detail::Quotas quotas_;

  // Only for the link's thread.
  Transport* transport_ = nullptr;
  bool has_link_ = false;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/link/inbox.ipp"
#endif

EVENTSYS_END_HEADER
