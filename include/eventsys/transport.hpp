// How a Link's messages travel. Derive from Transport to bring your own:
//
//   struct MyTransport : ev::Transport {
//     void send(const ev::Outgoing& message) override { /* message.data, message.size */ }
//     void pump(std::chrono::nanoseconds wait) override { /* inbox()->receive(data, size) */ }
//   };
//
// ev::LocalPair joins two links in one process, and nats.hpp joins many processes. For a server and
// its clients, see enet.hpp and peer_transport.hpp.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "inbox.hpp"

namespace ev {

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
  Transport();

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
  friend class detail::Port;

  std::shared_ptr<Inbox> inbox_;
};

/// Two transports joined in memory, for two buses on one thread or on two. When one end's link
/// closes, so does the other's.
class LocalPair {
 public:
  LocalPair();

  Transport& first() noexcept { return first_; }
  Transport& second() noexcept { return second_; }

 private:
  class End final : public Transport {
   public:
    void join(const End& other) noexcept;

   private:
    void send(const Outgoing& message) override { peer_->receive(message.data, message.size); }
    void close() noexcept override;

    std::shared_ptr<Inbox> peer_;
  };

  End first_;
  End second_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/link/transport.ipp"
#endif

EVENTSYS_END_HEADER
