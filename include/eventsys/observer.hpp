// The interface through which tools watch a bus.
//
//   struct Zones : ev::Observer {
//     void on_raise_begin(const ev::RaiseInfo& raise) noexcept override { open(raise.event.name); }
//     void on_raise_end(const ev::RaiseInfo&, ev::Outcome) noexcept override { close(); }
//   } zones;
//   ev::ScopedConnection watching = bus.observe(zones);
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstdint>

#include "event.hpp"

namespace ev {

/// An event as a bus knows it.
struct EventInfo {
  std::uint64_t id;  ///< The same on every bus and in every module of a process.
  const char* name;  ///< With its namespaces. Valid as long as the bus.
};

/// One subscription. `where.file` is valid until the subscription ends.
struct SubscriptionInfo {
  std::uint64_t id;  ///< Never used twice on one bus.
  EventInfo event;
  EventKey key;
  SourceLocation where;  ///< The call that subscribed.
  int priority;
  bool once;
  const void* object;  ///< The object of a method; null for other handlers.
};

/// How an event came to be raised.
enum class Route {
  direct,   ///< By `raise`.
  queue,    ///< By `post` or `post_latest`, then `drain`.
  timer,    ///< By a timer.
  mailbox,  ///< From another thread.
  retained  ///< A retained value, for one `catch_up` subscriber alone.
};

/// How a raise or a handler ended.
enum class Outcome { passed, stopped, threw };

/// An event that is put aside to be raised later.
struct PostInfo {
  std::uint64_t id;  ///< Nonzero, and never used twice on one bus.
  EventInfo event;
  EventKey key;
  Route route;
  const void* caller;    ///< A return address in the code that posted, or null if unknown.
  std::uint32_t sender;  ///< For a mailbox: which sender, counted from 1. Otherwise 0.
  std::int64_t sent_at;  ///< For a mailbox: nanoseconds on `steady_clock`. Otherwise 0.
};

/// One raise.
struct RaiseInfo {
  EventInfo event;
  EventKey key;
  Route route;
  std::uint64_t post;   ///< The `PostInfo::id` delivered; 0 if none, or if posted unobserved.
  const void* caller;   ///< For a direct raise: a return address in the raiser, or null.
  const void* payload;  ///< For a struct event, the struct. Opaque for a trait event.
};

/// Override what you need, and attach with `Bus::observe`.
///
/// Calls come on the bus's thread. An observer sees only the raises that begin while it is
/// attached, and each `begin` gets its `end`, properly nested, unless it is detached in between,
/// as it is when the bus is destroyed.
/// It may query the bus, attach and detach, but must not raise, post, subscribe or unsubscribe.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_subscribe(const SubscriptionInfo& /*subscription*/) noexcept {}
  /// Also called for each subscription that is left when the bus is destroyed.
  virtual void on_unsubscribe(const SubscriptionInfo& /*subscription*/) noexcept {}

  /// Called whether or not anybody listens.
  virtual void on_raise_begin(const RaiseInfo& /*raise*/) noexcept {}
  virtual void on_raise_end(const RaiseInfo& /*raise*/, Outcome /*outcome*/) noexcept {}

  virtual void on_handler_begin(const SubscriptionInfo& /*subscription*/) noexcept {}
  virtual void on_handler_end(Outcome /*outcome*/) noexcept {}

  /// A mailbox's posts are announced on the bus's thread, just before they are delivered.
  virtual void on_post(const PostInfo& /*post*/) noexcept {}
  /// The post will not be raised again: it was delivered, replaced, cancelled or discarded. A
  /// repeating timer is one post that is raised many times.
  virtual void on_post_end(std::uint64_t /*post*/) noexcept {}

  /// A drain of the queue or of a mailbox begins.
  virtual void on_drain(Route /*route*/) noexcept {}

 protected:
  Observer() = default;
  Observer(const Observer&) = default;
  Observer& operator=(const Observer&) = default;
};

}  // namespace ev

EVENTSYS_END_HEADER
