// The operations that the model test performs, on the real bus and on a naive one.
#pragma once

#include <cstddef>
#include <functional>

/// Which event, at which key. Key 0 stands for none. The signal has no keys. Teardown also takes
/// `every` for either.
struct Address {
  int event;
  int key;

  bool operator==(const Address& other) const { return event == other.event && key == other.key; }
  bool covers(const Address& other) const;
};

constexpr int event_count = 3;
constexpr int every = -1;
constexpr int writable_event = 0;  ///< Each listener adds 1 to its value.
constexpr int owning_event = 2;    ///< Its posts have a destructor, which calls `World::run`.
constexpr int signal_event = 3;    ///< A SpecEvent, not an event of the bus.
constexpr int object_count = 6;
constexpr int no_object = -1;
constexpr int nesting_limit = 5;

constexpr int owner_count = 3;  ///< Of weak listeners.

inline bool Address::covers(const Address& other) const {
  return (event == every ? other.event != signal_event : event == other.event) &&
         (key == every || key == other.key);
}

struct Terms {
  int priority;
  bool once;
  bool catch_up;
  bool before_keys;
  int object;  ///< Whose method listens, or `no_object` for a callable.
  /// Which type of handler. A callable of style 1 calls `World::run` when it ends, and one of style
  /// 2 is weak. A method of style 2 is the object's second.
  int style;
};

/// Is told of each call, and returns whether to stop the raise. A method's listener is its object.
using Hear = std::function<bool(int listener, int value)>;

/// Subscriptions and timers are numbered from 0 in the order in which they are made.
class World {
 public:
  virtual ~World() = default;

  virtual void subscribe(int number, Address at, Terms terms) = 0;
  virtual bool connected(int number) = 0;
  virtual void disconnect(int number) = 0;
  virtual std::size_t unsubscribe(Address at, int object) = 0;
  virtual std::size_t unsubscribe_second_method(Address at, int object) = 0;
  virtual std::size_t unsubscribe_all(int object) = 0;
  virtual std::size_t listener_count(Address at) = 0;
  virtual void relocate(int object) = 0;
  virtual void replace(int object) = 0;
  virtual void pause(int number, bool pauses) = 0;
  virtual void pause_all(int object, bool pauses) = 0;
  virtual bool paused(int number) = 0;
  virtual void replace_owner(int owner) = 0;

  virtual std::size_t clear_listeners(Address at) = 0;
  virtual std::size_t discard(Address at) = 0;
  virtual std::size_t clear(int key) = 0;
  virtual std::size_t clear_timers(int key) = 0;
  virtual void move_bus() = 0;

  virtual bool raise(Address at, int value) = 0;
  virtual int current_key() = 0;
  virtual void move_signal() = 0;
  virtual void replace_signal() = 0;
  virtual void shrink_to_fit() = 0;
  virtual void post(Address at, int value, bool latest) = 0;
  virtual std::size_t drain(std::size_t most) = 0;
  virtual void send(Address at, int value) = 0;
  virtual std::size_t drain_mailbox() = 0;
  virtual std::size_t pending() = 0;
  virtual void retain(int event, bool retains, bool per_key) = 0;
  virtual void observe(bool observes, bool spies) = 0;

  virtual void start_timer(Address at, int value, int wait, bool repeats) = 0;
  virtual void cancel_timer(int number) = 0;
  virtual void pause_timer(int number, bool pauses) = 0;
  virtual int remaining(int number) = 0;
  virtual std::size_t advance(int step) = 0;

  Hear hear;
  /// Is told when other code of the user's runs: the error handler, and destructors.
  std::function<void(char what, int which)> run;
  int errors = 0;
};

inline bool has_destructor(Address at, const Terms& terms) {
  return at.event != signal_event && terms.object == no_object && terms.style == 1;
}

/// Negative unless the listener is weak.
inline int owner_of(int number, const Terms& terms) {
  return terms.object == no_object && terms.style == 2 ? number % owner_count : -1;
}

inline int listener_of(int number, const Terms& terms) {
  return terms.object == no_object ? number : -1 - terms.object;
}
