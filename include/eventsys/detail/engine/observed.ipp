// The bodies for observed.hpp.
#pragma once

#include "observed.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL ObservedRaise::ObservedRaise(Core& core, const RaiseInfo& info, Serial start) noexcept
    : core_(core), info_(info), start_(start) {
  core.observers.notify(start, [&info](Observer& each) { each.on_raise_begin(info); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL ObservedRaise::~ObservedRaise() {
  core_.observers.notify(start_, [this](Observer& each) { each.on_raise_end(info_, outcome_); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool ObservedRaise::call(SubscriptionId listener) {
  const PoolId id = listener.id;
  if (!core_.pool.find(id, listener.serial) || core_.pool[id].traits.paused) return false;
  Subscription& subscription = core_.pool[id];
  if (subscription.is_expired()) {
    if (subscription.is_garbage()) remove(core_, id, subscription);
    return false;
  }
  const ListenerInfo info(core_, id, subscription);
  core_.observers.notify(start_, [&info](Observer& each) { each.on_handler_begin(info); });
  Outcome outcome = Outcome::threw;
  const auto returned = finally([&] { end_call(outcome); });
  // An observer may end a retention, and so run any code.
  const bool stopped =
      core_.pool.find(id, listener.serial) != nullptr &&
      call_listener(core_, subscription, slot_of(core_, subscription), info_.payload);
  outcome = stopped ? Outcome::stopped : Outcome::passed;
  return stopped;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void ObservedRaise::end_call(Outcome outcome) noexcept {
  core_.observers.notify(start_, [outcome](Observer& each) { each.on_handler_end(outcome); });
}

EVENTSYS_IMPL bool walk_observed(Core& core, ObservedRaise& raise, const ListenerList& list) {
  if (core.observers.interest() == Interest::ordering) {
    Observer* const orderer = core.observers.first_with(Interest::ordering);
    return static_cast<OrderingObserver*>(orderer)->call_listeners(list, raise);
  }
  return raise.for_each_due(list, [&raise](SubscriptionId each, int) { return raise.call(each); });
}

EVENTSYS_IMPL std::uint64_t announce_post(Core& core, const Channel& channel,
                                          PostDetails&& post) noexcept {
  if (!core.observers.any()) return 0;
  post.id = core.observers.next_post_id();
  post.event = channel.info();
  core.observers.notify(core.pool.last_serial(), [&post](Observer& each) { each.on_post(post); });
  return post.id;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void announce_post_end(Core& core, std::uint64_t post) noexcept {
  core.observers.notify(core.pool.last_serial(),
                        [post](Observer& each) { each.on_post_end(post); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void announce_drain(Core& core, Route route) noexcept {
  core.observers.notify(core.pool.last_serial(), [route](Observer& each) { each.on_drain(route); });
}

}  // namespace detail
}  // namespace ev
