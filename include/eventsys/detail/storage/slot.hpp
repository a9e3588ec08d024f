// All that a raise needs to call one listener.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../support/box.hpp"
#include "method.hpp"

namespace ev {
namespace detail {

/// Where a Subscription lies in its pool. It is reused once that has ended. 0 stands for none.
using PoolId = std::uint32_t;

struct Cursor;
struct EventSource;
struct Slot;
struct TaskRunner;

/// Gives the payload its type back, and calls a handler with it. It copies what it needs out of the
/// slot first, so the handler may move or free the list.
using Thunk = void (*)(const Slot& slot, const void* payload, Cursor& cursor);

/// The largest callable that lies in its slot.
constexpr std::size_t callable_room = 16;

struct Slot {
  enum : std::uint32_t {
    // The listener is paused, is `once` or has moved, so a raise must look its Subscription up.
    lookup_bit = 0x80000000,
    blank = lookup_bit  // With no id, it is what a removed listener leaves.
  };

  EVENTSYS_INLINE PoolId id() const noexcept { return tag & ~std::uint32_t{lookup_bit}; }
  EVENTSYS_INLINE bool needs_lookup() const noexcept { return (tag & lookup_bit) != 0; }
  EVENTSYS_INLINE bool is_blank() const noexcept { return tag == blank; }

  template <class T>
  EVENTSYS_INLINE T load(std::size_t offset = 0) const noexcept {
    T value;
    std::memcpy(static_cast<void*>(&value), handler + offset, sizeof(T[1]));
    return value;
  }
  template <class T>
  EVENTSYS_INLINE void store(T value, std::size_t offset = 0) noexcept {
    std::memcpy(handler + offset, static_cast<void*>(&value), sizeof(T[1]));
  }

  // The handler is a small callable, or else an object or a function, and then a method or a box.
  EVENTSYS_INLINE void* object() const noexcept { return load<void*>(); }
  EVENTSYS_INLINE const unsigned char* method() const noexcept { return handler + sizeof(void*); }
  EVENTSYS_INLINE Box* box() const noexcept { return load<Box*>(sizeof(void*)); }
  EVENTSYS_INLINE void set_object(void* address) noexcept { store(address); }
  EVENTSYS_INLINE void set_box(Box* owned) noexcept { store(owned, sizeof(void*)); }

  Thunk thunk;
  unsigned char handler[sizeof(void*) + sizeof(MethodBytes) > callable_room
                            ? sizeof(void*) + sizeof(MethodBytes)
                            : callable_room];
  std::uint32_t tag;  // The id, and the `lookup_bit`.
};

/// A call of a handler that is a coroutine.
struct TaskCall {
  TaskRunner& runner;
  Box* kept_alive;  // Holds the objects of a weak listener, or is null.
};

/// A raise's side of a call. A thunk returns nothing, so that it can jump to its handler. If it has
/// news, it pulls `end` in, which the raise's loop tests anyway.
struct Cursor {
  EVENTSYS_INLINE Cursor(EventSource& raising, const Slot* past_last) noexcept
      : end(past_last), source(raising) {}

  EVENTSYS_INLINE bool reaches(const Slot* slot) const noexcept {
    return reinterpret_cast<std::uintptr_t>(slot) < reinterpret_cast<std::uintptr_t>(end);
  }
  EVENTSYS_INLINE void stop() noexcept { end = nullptr; }
  EVENTSYS_INLINE bool is_stopped() const noexcept { return end == nullptr; }

  /// Breaks the loop, which is at `current`, so that it can `resume` at `next`.
  EVENTSYS_INLINE void skip(const Slot& current, const Slot* next) noexcept {
    next_ = next;
    true_end_ = end;
    end = &current;
  }
  EVENTSYS_INLINE const Slot* resume() noexcept {
    end = true_end_;
    return next_;
  }

  const Slot* end;
  EventSource& source;
  TaskCall* task_call;  // Set only by a TaskRunner, for the thunks within it.

 private:
  const Slot* next_;
  const Slot* true_end_;
};

}  // namespace detail
}  // namespace ev
