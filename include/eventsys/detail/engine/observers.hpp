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
  none,
  raises,
  loop,  // It is a LoopObserver.
  handlers,
  ordering  // It is an OrderingObserver.
};

class Observers : NonCopyable {
 public:
  explicit Observers(Memory* memory) noexcept : entries_(memory) {}

  Interest interest() const noexcept { return interest_; }

  EVENTSYS_INLINE bool any() const noexcept { return interest_ != Interest::none; }

  /// The oldest observer with that interest, or null.
  Observer* first_with(Interest wanted) const noexcept {
    for (const Entry& entry : entries_) {
      if (entry.interest == wanted) return entry.observer;
    }
    return nullptr;
  }

  /// Makes sure that `add` will succeed.
  void reserve() { entries_.reserve_one(); }

  void add(Observer& observer, Serial serial, Interest wanted) {
    entries_.push_back(Entry{&observer, serial, wanted});
    remove(Serial::none);
  }

  EVENTSYS_NOINLINE void remove(Serial serial) noexcept {
    std::size_t kept = 0;
    interest_ = Interest::none;
    for (const Entry& entry : entries_) {
      if (entry.serial == serial) continue;
      if (entry.interest > interest_) interest_ = entry.interest;
      entries_[kept++] = entry;
    }
    entries_.truncate(kept);
    if (kept == 0) entries_.clear();
  }

  /// Calls `tell` with each observer that was attached by the time `until`, and still is.
  template <class Tell>
  EVENTSYS_INLINE void notify(Serial until, Tell tell) const noexcept {
    for (std::size_t at = 0; at < entries_.size() && entries_[at].serial <= until;) {
      const Serial told = entries_[at].serial;
      tell(*entries_[at].observer);
      const bool unmoved = at < entries_.size() && entries_[at].serial == told;
      at = EVENTSYS_LIKELY(unmoved) ? at + 1 : first_after(told);
    }
  }

  /// Calls `tell` with each observer of one interest that was attached by the time `until`, and
  /// still is. `tell` may run users' code.
  template <class Tell>
  void notify_with(Interest wanted, Serial until, Tell tell) const {
    for (std::size_t at = 0; at < entries_.size() && entries_[at].serial <= until;) {
      const Entry entry = entries_[at];
      if (entry.interest == wanted) tell(*entry.observer);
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

  EVENTSYS_COLD std::size_t first_after(Serial serial) const noexcept {
    std::size_t at = 0;
    while (at < entries_.size() && entries_[at].serial <= serial) ++at;
    return at;
  }

  Array<Entry> entries_;  // Oldest first.
  Interest interest_ = Interest::none;
  std::uint64_t last_post_id_ = 0;
};

}  // namespace detail
}  // namespace ev
