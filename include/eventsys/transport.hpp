// How a Link's messages travel. Derive from Transport to bring your own:
//
//   struct EnetTransport : ev::Transport {
//     void send(const ev::Outgoing& message) override { /* message.data, message.size */ }
//     void pump(std::chrono::nanoseconds wait) override { /* inbox()->receive(data, size) */ }
//   };
//
// ev::LocalPair joins two links in one process, and nats.hpp joins many processes.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "detail/link/backlog.hpp"

namespace ev {

class Inbox;
class Transport;
namespace detail {
class LinkState;
/// Closes, and has the link tell the bus's error handler why.
inline void close_in_failure(Inbox& inbox, const std::string& reason) noexcept;
}  // namespace detail

enum class MessageKind { event, call, reply };

/// A whole message on its way out. Between two ends only `data` and `size` matter. The pointers are
/// valid during `Transport::send`.
struct Outgoing {
  const char* data;
  std::size_t size;
  MessageKind kind;
  /// "event.NAME" or "call.NAME"; for a reply, the `reply_to` with which its call was received.
  const char* address;
  std::uint64_t call;  ///< For a call, its nonzero id. Otherwise 0.
};

/// Where a transport leaves what arrives, until the link is polled. Any thread may use it, also
/// after the link and the transport are gone.
class Inbox {
 public:
  /// Copies one whole message, or counts it as dropped if there is no room. If `address` is given,
  /// the link checks that the message belongs there; for replies it is "reply".
  void receive(const char* data, std::size_t size, const char* address = "",
               const char* reply_to = "") noexcept {
    add(detail::Arrival{detail::Text{data, size}, size, detail::text_of(address),
                        detail::text_of(reply_to), 0});
  }

  /// Ends the call that had this `Outgoing::call`, because nobody is there to serve it.
  void nobody_serves(std::uint64_t call) noexcept {
    const detail::Text none = detail::text_of("");
    if (call != 0) add(detail::Arrival{none, 0, none, none, call});
  }

  /// Counts lost messages. The next poll reports them with `reason`.
  void drop(std::uint64_t messages, const std::string& reason) noexcept {
    change([&] { drops_.add(messages, [&] { return reason; }); });
  }

  /// Says that nothing more will arrive. The link closes once it has handled what did.
  void close(const std::string& reason) noexcept { end(reason, false); }

 private:
  friend class Transport;
  friend class detail::LinkState;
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

  void end(const std::string& reason, bool is_failure) noexcept {
    change([&] {
      if (closed_) return;
      closed_ = true;
      has_failure_to_report_ = is_failure;
      detail::if_memory_allows([&] { why_closed_ = reason; });
    });
  }

  void add(const detail::Arrival& arrival) noexcept {
    change([&] {
      if (closed_ || waiting_.push(arrival, largest_, room_)) return;
      drops_.add(1, [this] { return detail::inbox_was_full(room_); });
    });
  }

  bool has_news() const noexcept { return !waiting_.empty() || drops_.unseen || closed_; }

  void wait(std::chrono::nanoseconds most) {
    std::unique_lock<std::mutex> lock(mutex_);
    sleeping_ = true;
    changed_.wait_for(lock, most, [this] { return has_news(); });
    sleeping_ = false;
  }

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

  // Only for the link's thread.
  Transport* transport_ = nullptr;
  bool has_link_ = false;
};

inline void detail::close_in_failure(Inbox& inbox, const std::string& reason) noexcept {
  inbox.end(reason, true);
}

/// Carries whole messages for one link. The link calls it on the bus's thread, and it must not use
/// the link or the bus in return. Destroy it on that thread too, before or after the link.
class Transport {
 public:
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() {
    inbox_->transport_ = nullptr;
    inbox_->close("its transport was destroyed");
  }

 protected:
  Transport() : inbox_(new Inbox) { inbox_->transport_ = this; }

  const std::shared_ptr<Inbox>& inbox() const noexcept { return inbox_; }

  /// Sends one message, or throws a `std::exception` that says why not. The link counts that drop.
  virtual void send(const Outgoing& message) = 0;

  /// The link now wants the events or calls that are sent to `address`. It may throw.
  virtual void listen(MessageKind /*kind*/, const char* /*address*/) {}

  /// Called by `Link::poll` with zero, and by `Link::wait_for` with the time that it may block. A
  /// transport without a thread reads its socket here. The default waits on the inbox.
  virtual void pump(std::chrono::nanoseconds wait) {
    if (wait.count() > 0) inbox_->wait(wait);
  }

  /// The link has closed, and will make no more calls.
  virtual void close() noexcept {}

 private:
  friend class detail::LinkState;

  std::shared_ptr<Inbox> inbox_;
};

/// Two transports joined in memory, for two buses on one thread or on two. When one end's link
/// closes, so does the other's.
class LocalPair {
 public:
  LocalPair() {
    first_.join(second_);
    second_.join(first_);
  }

  Transport& first() noexcept { return first_; }
  Transport& second() noexcept { return second_; }

 private:
  class End final : public Transport {
   public:
    void join(const End& other) noexcept { peer_ = other.inbox(); }

   private:
    void send(const Outgoing& message) override { peer_->receive(message.data, message.size); }
    void close() noexcept override { peer_->close("its peer closed"); }

    std::shared_ptr<Inbox> peer_;
  };

  End first_;
  End second_;
};

}  // namespace ev
