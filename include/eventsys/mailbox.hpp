// The way into a bus from other threads.
//
//   ev::Mailbox mailbox(bus);
//   std::thread loader([](ev::Sender sender) { sender.post(Loaded{7}); }, mailbox.sender());
//   jobs.run([&mailbox] { mailbox.post(Loaded{8}); });  // needs no sender, and never waits
//   mailbox.drain();  // on the bus's thread, once a frame
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include "bus.hpp"
#include "detail/mailbox/lanes.hpp"

namespace ev {
namespace detail {

/// The calls that a sender and `sender.at(key)` have in common. Their arguments are as for
/// `Bus::post`, and are left untouched if the result is false. An event that is larger than the
/// sender's whole room is an Error, thrown without asking the bus's error handler. So is waiting
/// for room inside the mailbox's own drain.
///
/// A growing sender never waits. At the mailbox's limit, `post` throws such an Error and `try_post`
/// returns false.
template <class Self>
class SenderCalls {
 public:
  /// Posts the event, and first waits for room if need be. False if the mailbox is gone.
  template <class E = Deduced, class... Args>
  EVENTSYS_INLINE bool post(Args&&... args) {
    static_cast<void>(CanStore<EventOf<E, Args...>, Args...>());
    return send<EventOf<E, Args...>>(true, std::forward<Args>(args)...);
  }

  /// Posts the event if there is room. False if there is none, or if the mailbox is gone.
  template <class E = Deduced, class... Args>
  EVENTSYS_INLINE bool try_post(Args&&... args) {
    static_cast<void>(CanStore<EventOf<E, Args...>, Args...>());
    return send<EventOf<E, Args...>>(false, std::forward<Args>(args)...);
  }

 private:
  friend Self;
  SenderCalls() = default;

  template <class E, class... Args>
  EVENTSYS_INLINE bool send(bool must_succeed, Args&&... args) {
    using Maker = PostMaker<CanStore<E, Args...>::value, IsPlain<E>::value, E, Args...>;
    const Self& self = static_cast<const Self&>(*this);
    return self.lane() != nullptr &&
           Maker::with_view(SendToLane{*self.lane(), TypeOf<E>::value, {self.key(), must_succeed}},
                            static_cast<Args&&>(args)...);
  }
};

}  // namespace detail

/// The type of `ev::growing`.
struct Growing {};

/// For `Mailbox::sender`: a sender that throws at the mailbox's limit, in place of waiting.
constexpr Growing growing{};

/// A sender or a mailbox seen at one key, from their `at`. It must not outlive them.
class KeyedSender : public detail::SenderCalls<KeyedSender> {
 private:
  friend class Mailbox;
  friend class Sender;
  friend class detail::SenderCalls<KeyedSender>;

  KeyedSender(detail::Lane* sender_lane, EventKey sender_key) noexcept
      : lane_(sender_lane), key_(sender_key) {}
  detail::Lane* lane() const noexcept { return lane_; }
  EventKey key() const noexcept { return key_; }

  detail::Lane* lane_;
  EventKey key_;
};

/// Posts to a mailbox, for one thread at a time. It is move-only and may outlive the mailbox. What
/// it posted is delivered even if it is destroyed first.
class Sender : public detail::SenderCalls<Sender> {
 public:
  /// Belongs to no mailbox, so its posts return false.
  Sender() = default;
  Sender(Sender&& other) noexcept : lane_(std::move(other.lane_)) {}
  Sender& operator=(Sender&& other) noexcept {
    Sender old(std::move(other));
    std::swap(lane_, old.lane_);
    return *this;
  }
  ~Sender() {
    if (lane() != nullptr) lane_->abandon();
  }

  /// For posts at a key.
  KeyedSender at(EventKey event_key) noexcept { return KeyedSender(lane(), event_key); }

 private:
  friend class Mailbox;
  friend class detail::SenderCalls<Sender>;

  explicit Sender(detail::Shared<detail::Lane> own_lane) noexcept : lane_(std::move(own_lane)) {}
  detail::Lane* lane() const noexcept { return lane_.get(); }
  static constexpr EventKey key() noexcept { return EventKey(); }

  detail::Shared<detail::Lane> lane_;
};

/// Holds what other threads post until the bus's thread drains it. Any thread may call `post`,
/// `try_post`, `at`, `sender` and `set_limit`. All else is for the bus's thread, making and
/// destroying it too. A handler may destroy it. It may outlive the bus, whose end closes it.
class Mailbox {
 public:
  explicit Mailbox(Bus& bus) : lanes_(new detail::Lanes(detail::Access::core(bus))) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  /// Destroys the pending posts, and wakes the senders that wait for room. A post that overlaps
  /// this and returns true is destroyed here, or before it returns.
  ~Mailbox() { lanes_->close(); }

  /// A sender that takes memory as it needs it. Its room is the mailbox's limit. It grows in chunks
  /// of up to 8 KiB, from the global heap. Spare ones are freed once recent drains have needed far
  /// less, by `Bus::shrink_to_fit`, and with the sender.
  Sender sender() { return Sender(lanes_->open({0, true, false})); }

  /// A sender whose room is `room` bytes, from 64 to 1 GiB. It sets twice that aside now, and then
  /// never allocates.
  Sender sender(std::size_t room) {
    if (room < 64 || room > (std::size_t{1} << 30)) {
      detail::fail(Error("a sender's room must be from 64 bytes to 1 GiB, not " +
                         detail::decimal(room) + "."));
    }
    return Sender(lanes_->open({room - room % alignof(detail::StoredEvent), true, false}));
  }

  /// Like `sender()`, but it never waits.
  Sender sender(Growing) { return Sender(lanes_->open({0, false, false})); }

  /// Posts from any thread, without a Sender, and never waits. Arguments are as for `Bus::post`.
  /// Of two calls, the one that happened before arrives first, whatever their threads. Past the
  /// mailbox's limit it throws Error, without asking the bus's error handler. The mailbox must live
  /// until this returns or the post is delivered.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE bool post(Args&&... args) {
    static_cast<void>(detail::CanStore<detail::EventOf<E, Args...>, Args...>());
    return at(EventKey()).post<E>(std::forward<Args>(args)...);
  }

  /// Posts from any thread as `post` does, but past the limit it returns false.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE bool try_post(Args&&... args) {
    static_cast<void>(detail::CanStore<detail::EventOf<E, Args...>, Args...>());
    return at(EventKey()).try_post<E>(std::forward<Args>(args)...);
  }

  /// For `post` and `try_post` at a key.
  EVENTSYS_INLINE KeyedSender at(EventKey key) { return KeyedSender(&lanes_->common(), key); }

  /// How many bytes may wait for a drain in each sender that was given no room, and from the
  /// mailbox's own `post`: 256 MiB each by default. A post counts its own size and a header of 16
  /// to 56 bytes in a sender, or up to 80 otherwise.
  void set_limit(std::size_t bytes) noexcept { lanes_->set_limit(bytes); }

  /// Raises the posts that are pending now, each sender's in order and the senders in the order in
  /// which they were made, and returns how many. Inside another drain of this mailbox it does
  /// nothing. If a handler throws, the next drain begins with the next sender.
  std::size_t drain() {
    const detail::Shared<detail::Lanes> held = lanes_;
    return held->drain();
  }

  /// Sleeps until a post is pending or `timeout` has passed, and returns whether one is. NaN and
  /// infinity are errors.
  template <class Rep, class Period>
  bool wait_for(std::chrono::duration<Rep, Period> timeout) {
    return lanes_->wait_for(detail::ticks_of(timeout));
  }

  /// Calls `hook` when a drain becomes necessary: at once if posts are pending, and then on the
  /// sender's thread at the first post after each drain began. It should only nudge your loop, and
  /// must not throw. Null removes it. Once it is replaced or the mailbox is gone, it is not
  /// running.
  EVENTSYS_INLINE void on_wake(std::function<void()> hook) {
    const detail::Shared<detail::Lanes> held = lanes_;
    held->set_hook(std::move(hook), detail::this_module());
  }

 private:
  detail::Shared<detail::Lanes> lanes_;
};

}  // namespace ev

EVENTSYS_END_HEADER
