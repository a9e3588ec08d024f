// A base class that ties subscriptions to an object's life and address.
//
//   struct Mob : ev::Listener {
//     explicit Mob(ev::Bus& bus) { bus.subscribe<Damage>(this, &Mob::hit); }
//     void hit(const Damage&);
//   };
//   std::vector<Mob> mobs;  // may grow, erase and sort
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include "connection.hpp"
#include "detail/engine/access.hpp"

namespace ev {

/// Subscriptions of a derived object's methods, on any bus, end when it is destroyed and follow it
/// when it is moved. It can also own connections, timers and tasks, and so be a level's or a
/// screen's scope. `subscribe` must get a raw pointer to a class derived from it: weak
/// subscriptions do not follow a move.
///
/// Its waiting coroutines cannot follow a move, nor can lambdas that it owns which captured it. The
/// move ends those, and reports that to the bus's error handler if one was set, or else to stderr.
/// Its coroutines are the tasks that it owns, and those of its methods and of functions whose first
/// parameter is a reference to it.
///
/// A lambda has captured the object if it holds an address within it. A Listener learns the extent
/// of its object when a method subscribes or starts a coroutine, and until then knows only its own
/// bytes. That is enough for `this` if it is the first base of a class without virtual functions.
///
/// They end in this destructor, after the derived members are gone. If those members' destructors
/// raise events that the object hears, or a task's locals need those members, call `disconnect_all`
/// first.
///
/// A derived class that declares a destructor must declare its moves too, or it cannot be moved.
/// Moving an object into one of its bases takes the derived class's methods along, and they then
/// run on an object that is not of their class.
class Listener {
 public:
  Listener() = default;
  Listener(Listener&& other) noexcept { held_.take(other.held_); }

  /// Ends this object's subscriptions, and takes over those of `other`. Repeating that at once
  /// changes nothing, since a shared virtual base is assigned once for each path to it.
  Listener& operator=(Listener&& other) noexcept {
    held_.take(other.held_);
    return *this;
  }

  /// Makes any other connection end with this object. If that throws, the connection is ended.
  void own(ScopedConnection connection);

  /// Makes a Timer, or a Task that is moved in, end with this object. If that throws, it is ended.
  template <class TimerOrTask, class = typename TimerOrTask::EventsysOwnable>
  void own(TimerOrTask timer_or_task) {
    detail::Access::hand_over(timer_or_task, held_);
  }

  /// Ends every subscription, timer and task that this object holds.
  void disconnect_all() noexcept { held_.disconnect_all(); }

  /// Pauses or resumes each listener and timer that this object holds now. See `Connection::pause`.
  void pause_all() noexcept { held_.set_paused(true); }
  void resume_all() noexcept { held_.set_paused(false); }

 private:
  friend struct detail::Access;

  mutable detail::HandleSet held_;  // A const object may subscribe its const methods.
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/bus/listener.ipp"
#endif

EVENTSYS_END_HEADER
