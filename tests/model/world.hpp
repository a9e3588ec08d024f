// The operations that the model test performs, on the real bus and on a naive one.
#pragma once

#include <cstddef>
#include <functional>

/// Which event, at which key. Key 0 stands for none. The signal has no keys.
struct Address {
  int event;
  int key;

  bool operator==(const Address& other) const { return event == other.event && key == other.key; }
};

constexpr int event_count = 3;
constexpr int owning_event = 2;  ///< Its posts have a destructor, which calls `World::run`.
constexpr int signal_event = 3;  ///< A SpecEvent, not an event of the bus.
constexpr int object_count = 6;
constexpr int no_object = -1;
constexpr int nesting_limit = 5;

struct Terms {
  int priority;
  bool once;
  bool catch_up;
  int object;  ///< Whose method listens, or `no_object` for a callable.
  int style;   ///< Which type of handler. A callable of style 1 calls `World::run` when it ends.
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
  virtual std::size_t unsubscribe_all(int object) = 0;
  virtual std::size_t listener_count(Address at) = 0;
  virtual void relocate(int object) = 0;
  virtual void replace(int object) = 0;

  virtual bool raise(Address at, int value) = 0;
  virtual int current_key() = 0;
  virtual void move_signal() = 0;
  virtual void replace_signal() = 0;
  virtual void shrink_to_fit() = 0;
  virtual void post(Address at, int value, bool latest) = 0;
  virtual std::size_t drain() = 0;
  virtual std::size_t pending() = 0;
  virtual void retain(int event, bool retains) = 0;
  virtual void observe(bool observes, bool spies) = 0;

  virtual void start_timer(Address at, int value, int wait, bool repeats) = 0;
  virtual void cancel_timer(int number) = 0;
  virtual std::size_t advance(int step) = 0;

  Hear hear;
  /// Is told when other code of the user's runs: the error handler, and destructors.
  std::function<void(char what, int which)> run;
  int errors = 0;
};

inline bool has_destructor(Address at, const Terms& terms) {
  return at.event != signal_event && terms.object == no_object && terms.style == 1;
}

inline int listener_of(int number, const Terms& terms) {
  return terms.object == no_object ? number : -1 - terms.object;
}
