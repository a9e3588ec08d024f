// The observers of a bus.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../observer.hpp"
#include "../storage/subscription.hpp"
#include "../support/array.hpp"

namespace ev {
namespace detail {

/// How much of a raise an observer takes part in. The bus does no more than the keenest needs.
enum class Interest {
  none,  // It can count on hearing only the raises of channels that are announced.
  raises,
  loop,   // It is a LoopObserver.
  input,  // It is an InputGate.
  handlers,
  ordering  // It is an OrderingObserver.
};

class Observers : NonCopyable {
 public:
  explicit Observers(Memory* memory) noexcept;

  Interest interest() const noexcept { return interest_; }

  EVENTSYS_INLINE bool any() const noexcept { return interest_ != Interest::none; }

  EVENTSYS_INLINE bool has_gate() const noexcept { return has_gate_; }

  /// The oldest observer with that interest, or null.
  Observer* first_with(Interest wanted) const noexcept;

  /// Makes sure that `add` will succeed.
  void reserve() { entries_.reserve_one(); }

  void add(Observer& observer, Serial serial, Interest wanted) {
    entries_.push_back(Entry{&observer, serial, wanted});
    remove(Serial::none);
  }

  void remove(Serial serial) noexcept;

  /// Calls `tell` with each observer that was attached by the time `until`, and still is.
  template <class Tell>
  EVENTSYS_INLINE void notify(Serial until, Tell tell) const noexcept {
    if (entries_.size() != 1) return notify_each(until, tell);
    if (entries_[0].serial <= until) tell(*entries_[0].observer);
  }

  /// Calls `tell` with each observer whose interest is from `least` to `input`, that was attached
  /// by the time `until`, and still is. `tell` may run users' code.
  template <class Tell>
  void notify_of_loop(Interest least, Serial until, Tell tell) const {
    for (std::size_t at = 0; at < entries_.size() && entries_[at].serial <= until;) {
      const Entry entry = entries_[at];
      if (entry.interest >= least && entry.interest <= Interest::input) tell(*entry.observer);
      at = first_after(entry.serial);
    }
  }

  std::uint64_t next_post_id() noexcept { return ++last_post_id_; }

 private:
  struct Entry {
    Observer* observer;
    Serial serial;
    Interest interest;
  };

  /// `tell` may attach and detach observers.
  template <class Tell>
  EVENTSYS_NOINLINE void notify_each(Serial until, Tell tell) const noexcept {
    for (std::size_t at = 0; at < entries_.size() && entries_[at].serial <= until;) {
      const Serial told = entries_[at].serial;
      tell(*entries_[at].observer);
      const bool unmoved = at < entries_.size() && entries_[at].serial == told;
      at = EVENTSYS_LIKELY(unmoved) ? at + 1 : first_after(told);
    }
  }

  std::size_t first_after(Serial serial) const noexcept;

  Array<Entry> entries_;  // Oldest first.
  Interest interest_ = Interest::none;
  bool has_gate_ = false;
  std::uint64_t last_post_id_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "observers.ipp"
#endif
