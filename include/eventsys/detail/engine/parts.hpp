// How an opt-in part hooks into a bus: it keeps its state there, and hears of teardown.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../observer.hpp"
#include "../support/callback.hpp"
#include "../support/intrusive_list.hpp"
#include "../support/memory.hpp"

namespace ev {
namespace detail {

/// Tells whether an address lies in a module.
using InModule = Callback<bool(const void*)>;

struct StoredEvent;

/// An event that waits for its time. Times are in nanoseconds.
struct ScheduledEvent {
  StoredEvent* stored;  // Its `event` is a Channel.
  std::int64_t time_left;
  std::int64_t period;   // 0 unless it repeats.
  std::uint64_t serial;  // Those that a hook took later have higher ones.
  bool is_paused;
};

/// The base of an object that holds events for a bus. All calls come on the bus's thread.
class PartHook : public ListItem<PartHook> {
 public:
  /// Ends what it holds at these keys, and returns how many. It runs no user's code, and leaves the
  /// payloads for `destroy_ended`.
  virtual std::size_t end_at(KeyFilter keys) noexcept = 0;
  /// Ends what a module has left with it, as `end_at` does.
  virtual std::size_t end_from(InModule module) noexcept = 0;

  /// May run users' code, which may destroy this object.
  virtual void destroy_ended() noexcept = 0;

  /// Ends all, for good, and calls `leave` first.
  virtual void close() noexcept = 0;

  virtual void shrink_to_fit() noexcept = 0;
  virtual void set_observed(bool /*is_observed*/) noexcept {}

  /// Tells whether this thread is inside a raise that a replay repeats. Only then need it ask
  /// for `repeat_marks`.
  virtual void set_handling_input(bool /*is_handling*/) noexcept {}

  /// Shows a tool the events that wait for their time, in no order. `visit` must not change them.
  virtual void for_each_scheduled(Callback<void(const ScheduledEvent&)> /*visit*/) const {}

  const Route route;  // How its events are raised.

 protected:
  explicit PartHook(Route its_route) noexcept : route(its_route) {}
  ~PartHook() = default;

 private:
  friend class PartHooks;

  bool has_ended_events_ = false;
};

/// The hooks of one bus, and the state that its parts keep there. Users' code may change the list,
/// so loops that run it search afresh each time.
class PartHooks : public IntrusiveList<PartHook> {
 public:
  /// Sums `end(hook)`, which is a call of `end_at` or `end_from`.
  std::size_t end_in_each(Callback<std::size_t(PartHook&)> end) const noexcept;

  void destroy_ended() const noexcept;

  /// Returns how many it closed.
  std::size_t close_where(Callback<bool(const PartHook&)> matches) const noexcept;

  /// The bytes that are kept under `id`, or null.
  EVENTSYS_INLINE void* find_state(std::uint64_t id) const noexcept {
    State* state = states_;
    while (state != nullptr && state->id != id) state = state->next;
    return state != nullptr ? state + 1 : nullptr;
  }

  /// Keeps `size` zeroed bytes under a new `id`, until `free_states`.
  void* add_state(Memory* memory, std::uint64_t id, std::size_t size);

  void free_states(Memory* memory) noexcept;

 private:
  /// Heads a block of plain data, which points into no module and so may outlive the one that made
  /// it.
  struct alignas(8) State {
    std::uint64_t id;
    std::size_t size;
    State* next;
  };

  State* states_ = nullptr;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "parts.ipp"
#endif
