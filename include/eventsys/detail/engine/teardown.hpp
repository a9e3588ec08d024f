// Ending many things at once: an event's listeners, a key's, or all that a bus holds.
#pragma once

#include <cstddef>

#include "lifetime.hpp"
#include "walk.hpp"

namespace ev {
namespace detail {

/// Ends listeners, and destroys their captures only when it ends itself. So no destructor can raise
/// an event to a listener whose turn has yet to come.
class EndedListeners : NonCopyable {
 public:
  explicit EndedListeners(EventSource& source) noexcept : hold_(source), source_(source) {}
  ~EndedListeners();

  // Each `end_` call returns how many listeners this object has ended so far.

  template <class Matches>
  std::size_t end_where(Matches matches) noexcept {
    source_.pool.for_each([&](PoolId id, const Subscription& subscription) {
      if (subscription.is_listener() && matches(subscription)) end(id);
    });
    return count_;
  }

  std::size_t end_all() noexcept;

  /// Looks only at the lists of `key`.
  template <class Matches>
  std::size_t end_at(Channel& channel, EventKey key, Matches matches) noexcept {
    const auto end_if_matching = [&](PoolId id, const Subscription& subscription) {
      if (matches(subscription)) end(id);
      return false;
    };
    const Serial now = source_.pool.last_serial();
    if (!key.has_value())
      walk_subscriptions(source_.pool, channel.before_keys, now, end_if_matching);
    if (const ListenerList* const list = channel.list_at(key)) {
      walk_subscriptions(source_.pool, *list, now, end_if_matching);
    }
    return count_;
  }

  std::size_t end_at(Channel& channel, EventKey key) noexcept;
  std::size_t end_at_every_key(Channel& channel) noexcept;

  /// Ends one listener, which must not have ended.
  void end(PoolId id) noexcept;

  std::size_t count() const noexcept { return count_; }

 private:
  const Hold hold_;
  EventSource& source_;
  PoolId newest_ = 0;
  std::size_t count_ = 0;
};

std::size_t clear_listeners_of(Core& core, EventType& type, KeyFilter keys);

/// `type` is null for the posts of every event.
std::size_t discard_posts(Core& core, EventType* type, KeyFilter keys);

/// Ends listeners, retained values, posts and what opt-in parts hold, of every event.
std::size_t clear(Core& core, KeyFilter keys);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "teardown.ipp"
#endif
