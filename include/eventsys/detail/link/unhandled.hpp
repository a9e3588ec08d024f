// The messages that a link has taken from its inbox, and is yet to handle.
#pragma once

#include <cstddef>
#include <list>

#include "backlog.hpp"

namespace ev {
namespace detail {

/// They lie in `batch`, as they came. A forwarded raise that waits inside a handler must look past
/// them for its reply, and sets them aside.
class Unhandled {
 public:
  explicit Unhandled(std::size_t room) noexcept;

  Backlog batch;

  std::size_t count() const noexcept { return calls_.size() + others_.size() + batch.count(); }
  bool has_call_aside() const noexcept { return !calls_.empty(); }

  /// False if there is no room. Like the inbox and its batch together, there is twice `room`. Word
  /// of a peer's coming or going always has room.
  bool set_aside(const Arrival& arrival, bool is_call) noexcept;

  /// The oldest call that was set aside, or else the oldest message. Its texts are valid until the
  /// next `pop`, or the batch's `take_from`.
  Arrival pop() noexcept;

 private:
  std::size_t room_;
  std::size_t bytes_aside_ = 0;
  std::list<Backlog> calls_;  // Each backlog holds one message.
  std::list<Backlog> others_;
  Backlog popped_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "unhandled.ipp"
#endif
