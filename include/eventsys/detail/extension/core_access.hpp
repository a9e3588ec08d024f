// All that the opt-in parts may do with a bus beyond its public calls. To them, `Core` and
// `Channel` are opaque. Besides what is declared here, they may use:
//
//   Access::core, Access::key     a Bus's or KeyedBus's state and key
//   Hold                          keeps that state alive across users' code
//   EVENTSYS_CHECK_THREAD         the debug check for a second thread
//   report                        sends an error to the bus's handler
//   open_channel                  finds or makes an event's channel
//   open_channel_to_store         does so for an EventBuilder, which it checks
//   current_key                   as on a Bus
//   TaskRunner, Request           wrap a handler that is a coroutine
//   KeyScope                      sets the current key
//   CauseScope                    sets the current Cause
//   is_observed                   whether the bus has an observer
//   may_deliver                   checks the nesting limit before events are spent
//   prepare_delivery              takes the memory that a stored event's raise needs
//   deliver_stored                raises a StoredEvent whose `event` is a Channel
//   announce_post, announce_post_end, announce_drain      tell the observers
//   is_preceded                   lets a replay raise before a stored event
//   connect, deliver_by_type, post_checked      subscribe, raise and post by an EventType
//   for_each_listener, ListenerInfo             an event's listeners, and what observers are told
//   OrderingObserver              takes over the order within each list
//
// and all of engine/loop_observers.hpp, support/, identity/, typed/, storage/stored_event.hpp and
// storage/key_index.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../connection.hpp"
#include "../engine/access.hpp"
#include "../engine/cause_scope.hpp"
#include "../engine/drain.hpp"
#include "../engine/subscribe.hpp"

namespace ev {
namespace detail {

/// A reference to a bus that does not keep it alive. It may be copied and destroyed on any thread.
class WeakCore {
 public:
  WeakCore() = default;
  explicit WeakCore(Core& core) noexcept : source_(SourceRef::from_any_thread(core)) {}

  /// Null once the bus is gone.
  Core* get() const noexcept { return static_cast<Core*>(source_.get()); }

  /// The bus's memory, which can be used for as long as this lives.
  Memory* memory() const noexcept { return source_.block()->pool.memory(); }

 private:
  SourceRef source_;
};

/// False from when the bus's destructor begins.
inline bool is_open(const Core& core) noexcept { return core.is_open(); }

/// How many raises are under way.
inline std::size_t depth_of(const Core& core) noexcept { return core.depth.count(); }

inline const Cause& cause_of(const Core& core) noexcept { return core.cause; }

/// A task with a cause of its own has thrown. The innermost counts, until `take_failed_task`.
inline void note_failed_task(Core& core, const Cause& cause) noexcept {
  if (!core.failed_task.is_set()) core.failed_task = cause;
}
inline Cause take_failed_task(Core& core) noexcept {
  const Cause cause = core.failed_task;
  core.failed_task = Cause();
  return cause;
}

inline std::size_t nesting_limit_of(const Core& core) noexcept { return core.nesting.limit(); }

/// Until the outermost raise ends, the event's raises do nothing. See `Nesting::refuse`.
inline void refuse_as_cycle(Core& core, Channel& channel, bool is_whole_cycle_known) noexcept {
  core.nesting.refuse(channel, is_whole_cycle_known);
  core.update_slow_path();
}
inline bool is_refused(Core& core, Channel& channel) noexcept {
  return core.nesting.refuses(channel);
}

const Array<Channel*>& channels_of(const Core& core) noexcept;
inline EventInfo info_of(const Channel& channel) noexcept { return channel.info(); }

/// Until it is unpinned, the event counts as in use, so no module can declare it differently.
inline void pin(Channel& channel) noexcept { ++channel.pins; }
inline void unpin(Channel& channel) noexcept { --channel.pins; }

/// From now on, the event's raises begin and end with a call of each observer, also of one that has
/// no Interest. Such an observer does not slow other events down.
inline void announce_raises(Channel& channel) noexcept {
  channel.is_announced = channel.has_prelude = true;
}

inline bool has_error_handler(const Core& core) noexcept { return core.errors.handler != nullptr; }

/// Makes `hook` hear of the bus's teardown, until it leaves. The bus must be open.
inline void add_hook(Core& core, PartHook& hook) noexcept {
  core.parts.add(hook);
  hook.set_observed(core.observers.any());
}

/// Whether some object holds events for the bus that it will raise by `route`.
bool has_hook(const Core& core, Route route) noexcept;

/// See `PartHook::set_handling_input`.
inline void set_handling_input(const Core& core, bool is_handling) noexcept {
  core.parts.for_each([is_handling](PartHook& hook) { hook.set_handling_input(is_handling); });
}

/// What all objects of a part share on one bus, in whichever module they are. Null until
/// `open_state`. `State` is plain data, and starts as zeros.
template <class State>
State* find_state(const Core& core) noexcept {
  return static_cast<State*>(core.parts.find_state(SpellingHash<State>::value));
}

/// A part's state on a bus, made if need be. It lasts as long as the bus's contents.
template <class State>
State& open_state(Core& core) {
  static_assert(__is_trivial(State) && alignof(State) <= usual_alignment, "it must be plain data");
  if (State* const known = find_state<State>(core)) return *known;
  return *static_cast<State*>(
      core.parts.add_state(&core.memory, SpellingHash<State>::value, sizeof(State)));
}

inline ScopedConnection observe(Core& core, Observer& observer, Interest interest) {
  return Access::make<Connection>(attach(core, observer, interest));
}

/// Makes a `T`, which derives from Attachment, and destroys it when the result is disconnected, the
/// bus is destroyed or its `origin` is detached. The bus must be open.
template <class T, class... Args>
Connection attach_new(Core& core, Args&&... args) {
  core.pool.reserve();
  T* const attachment = new_box<T>(core.pool.memory(), static_cast<Args&&>(args)...);
  const SubscriptionId attached = attach_box(core, *attachment);
  release(attachment);
  return Access::make<Connection>(Handle(core, attached));
}

/// All that the bus knows of a subscription that an observer is told of.
inline const ListenerInfo& listener_of(const SubscriptionInfo& info) noexcept {
  return static_cast<const ListenerInfo&>(info);
}

/// All that the bus knows of a post that an observer is told of.
inline const PostDetails& details_of(const PostInfo& post) noexcept {
  return static_cast<const PostDetails&>(post);
}

inline bool is_expired(const ListenerInfo& listener) noexcept {
  return listener.subscription->is_expired();
}
inline bool is_before_keys(const ListenerInfo& listener) noexcept {
  return listener.subscription->traits.before_keys;
}

/// What is known of a handler besides its line.
struct HandlerClues {
  const char* spelled;  // As `SubscriptionExtra::method_name`, or null.
  bool is_fixed_method;
  const void* code;  // The method or function, unless it is virtual. Otherwise in no module.
};

HandlerClues clues_to(const ListenerInfo& listener) noexcept;

/// From a ListenerInfo's `id` and `place`.
inline Connection connection_to(Core& core, std::uint64_t id, PoolId place) noexcept {
  return Access::make<Connection>(Handle(core, {static_cast<Serial>(id), place}));
}

inline bool has_observer(const Core& core, Interest interest) noexcept {
  return core.observers.first_with(interest) != nullptr;
}

/// The subscription must not have ended.
inline void end_subscription(EventSource& source, PoolId id) noexcept {
  remove(source, id, source.pool[id]);
}

/// For a listener through which a part does its own work, and which `clear` must leave.
constexpr Options surviving_clear{OptionBits{0, survives_clear}};

/// `prepare_delivery` for an event that the bus may not have met. It reports no error.
void prepare_unmet_delivery(Core& core, EventType& type, StoredEvent& stored);
EVENTSYS_INLINE void prepare_delivery(Core& core, EventType& type, StoredEvent& stored) {
  const Channel* const channel = channel_at_hand(core, type.fingerprint);
  channel != nullptr ? prepare_delivery(*channel, stored)
                     : prepare_unmet_delivery(core, type, stored);
}

/// Raises an event that the bus may not have met.
EVENTSYS_INLINE void deliver_payload(Core& core, EventType& type, EventKey key, const void* payload,
                                     Route route, std::uint64_t post) {
  const Attempt attempt =
      key.has_value() ? deliver(core, type, payload, PresentKey{number_of(key), kind_of(key)})
                      : deliver(core, type, payload);
  if (attempt == Attempt::needs_checks)
    deliver_by_type(core, type, key, payload, {route, post, nullptr});
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "core_access.ipp"
#endif
