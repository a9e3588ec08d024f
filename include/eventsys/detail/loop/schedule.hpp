// The state of a Timers object: a heap of due times over pooled records.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../posting.hpp"
#include "ticks.hpp"

namespace ev {
namespace detail {

/// Heads a block that holds one timer's record. Blocks are reused and never freed while the
/// schedule is open, so a handle or a heap entry can always ask whether its serial is still there.
struct alignas(8) Alarm {
  std::uint64_t serial;  // 0 unless the timer is pending.
  Ticks due;
  Ticks period;  // Zero for a one-shot.
  Alarm* next_spare;
  unsigned size_class;

  char* memory() noexcept { return reinterpret_cast<char*>(this + 1); }
  Record& record() noexcept { return *reinterpret_cast<Record*>(this + 1); }
};

class AlarmPool : Pinned {
 public:
  AlarmPool() = default;
  ~AlarmPool() { free_spares(); }

  Alarm* take(std::size_t record_size) {
    unsigned size_class = 0;
    while ((smallest << size_class) < record_size) ++size_class;
    Alarm* alarm = spare_[size_class];
    if (alarm != nullptr) {
      spare_[size_class] = alarm->next_spare;
      return alarm;
    }
    return ::new (::operator new(sizeof(Alarm) + (smallest << size_class)))
        Alarm{0, {}, {}, nullptr, size_class};
  }

  void give_back(Alarm* alarm) noexcept {
    alarm->next_spare = spare_[alarm->size_class];
    spare_[alarm->size_class] = alarm;
  }

  void free_spares() noexcept {
    for (Alarm*& first : spare_) {
      while (Alarm* alarm = first) {
        first = alarm->next_spare;
        ::operator delete(alarm);
      }
    }
  }

 private:
  enum : std::size_t { smallest = 64 };
  Alarm* spare_[26] = {};  // The last class holds `largest_payload`.
};

/// Callers hold a share of the schedule, since payloads and handlers may destroy the Timers.
class Schedule : Pinned {
 public:
  explicit Schedule(Core& core) : bus_(core.weak()) {}

  Core* core() const noexcept { return closed_ ? nullptr : bus_.get(); }
  std::int64_t now() const noexcept { return now_.rounded(); }
  std::size_t pending() const noexcept { return pending_; }
  std::int64_t next_due() const noexcept { return heap_.empty() ? end_of_time : heap_.front().due; }

  bool holds(const Alarm* alarm, std::uint64_t serial) const noexcept {
    return !closed_ && alarm->serial == serial;
  }

  /// Null if the timer was refused.
  Alarm* add(const Parcel& parcel, EventKey key, Ticks wait, bool repeats, const void* caller) {
    Core* const bus = core();
    if (bus == nullptr || bus->closed) return nullptr;
    EVENTSYS_CHECK_THREAD(*bus, nullptr);
    if (wait.is_nan() || (repeats && (wait.is_negative() || wait.is_zero()))) {
      report(bus, "a timer for " + name_of(*parcel.type) +
                      (wait.is_nan() ? " was given a time that is NaN."
                                     : " needs a period of more than zero."));
      return nullptr;
    }
    Channel* channel = open_channel(*bus, *parcel.type);
    if (channel == nullptr) return nullptr;

    const Hold hold(*bus);
    const std::size_t size = Record::full_size(parcel.size, parcel.alignment);
    Alarm* alarm = pool_.take(size);
    Record* record =
        Record::start_full(alarm->memory(), size, parcel.alignment, Envelope{nullptr, key, 0});
    auto undo = finally([this, alarm] { recycle(alarm); });
    parcel.build(record->payload(), parcel.arguments);
    record->event = channel;
    record->envelope().destroy = parcel.destroy;
    if (core() == nullptr) return nullptr;

    alarm->due = wait.is_negative() ? now_ : now_ + wait;
    alarm->period = repeats ? wait : Ticks{0, 0};
    push(Entry{alarm->due.rounded(), ++last_serial_, alarm});
    undo.dismiss();
    alarm->serial = last_serial_;
    ++pending_;
    record->envelope().post =
        announce(*bus, *channel, PostInfo{0, {}, key, Route::timer, caller, 0, 0});
    return alarm;
  }

  void cancel(Alarm* alarm) noexcept {
    alarm->serial = 0;
    --pending_;
    drop_cancelled();
    if (alarm != firing_) recycle(alarm);
  }

  std::size_t advance(Ticks step) {
    Core* const bus = core();
    if (bus == nullptr) {
      close();
      return 0;
    }
    EVENTSYS_CHECK_THREAD(*bus, 0);
    if (step.is_nan() || step.is_negative() || (now_ + step).rounded() >= end_of_time) {
      report(bus, step.is_nan()        ? "Timers::advance was given a step that is NaN."
                  : step.is_negative() ? "Timers::advance was given a negative step."
                                       : "Timers::advance would take game time past 146 years.");
      return 0;
    }
    if (firing_ == nullptr && !may_deliver(*bus, "advance")) return 0;
    now_ = now_ + step;
    if (firing_ != nullptr) return 0;

    // Timers made from here on are due no earlier than `end`, so they sort behind all that fire.
    const std::int64_t end = now();
    const std::uint64_t newest = last_serial_;
    const Hold hold(*bus);
    std::size_t fired = 0;
    for (; core() != nullptr && next_due() <= end && heap_.front().serial <= newest; ++fired) {
      fire_next(*bus);
    }
    return fired;
  }

  void close() noexcept {
    closed_ = true;
    pending_ = 0;
    std::vector<Entry> entries;
    entries.swap(heap_);
    for (const Entry& entry : entries) {
      if (entry.is_cancelled()) continue;
      entry.alarm->serial = 0;
      if (entry.alarm != firing_) recycle(entry.alarm);
    }
    // A nested call has no entries, and must not free blocks that the outer one will still ask.
    if (!entries.empty()) pool_.free_spares();
  }

  std::size_t holders = 1;

 private:
  struct Entry {
    std::int64_t due;
    std::uint64_t serial;
    Alarm* alarm;

    bool is_cancelled() const noexcept { return alarm->serial != serial; }
    /// The standard heap keeps its greatest on top.
    bool operator<(const Entry& other) const noexcept {
      return due != other.due ? due > other.due : serial > other.serial;
    }
  };

  void push(const Entry& entry) {
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
  }

  void pop() noexcept {
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }

  // Cancelled entries stay in the heap until they reach its top or outnumber the rest.
  void drop_cancelled() noexcept {
    if (heap_.size() > 2 * pending_ + 8) {
      heap_.erase(std::remove_if(heap_.begin(), heap_.end(),
                                 [](const Entry& entry) { return entry.is_cancelled(); }),
                  heap_.end());
      std::make_heap(heap_.begin(), heap_.end());
    }
    while (heap_.size() > pending_ && heap_.front().is_cancelled()) pop();
  }

  void fire_next(Core& bus) {
    Alarm* const alarm = heap_.front().alarm;
    pop();
    if (alarm->period.is_zero()) {
      alarm->serial = 0;
      --pending_;
    } else {
      alarm->due = alarm->due + alarm->period;
      push(Entry{alarm->due.rounded(), alarm->serial, alarm});
    }
    drop_cancelled();

    firing_ = alarm;
    const auto finish = finally([this, alarm] {
      if (alarm->serial == 0) recycle(alarm);
      firing_ = nullptr;
    });
    deliver(bus, alarm->record(), Route::timer);
  }

  void recycle(Alarm* alarm) noexcept {
    if (Core* bus = bus_.get()) announce_end(*bus, alarm->record().envelope().post);
    alarm->record().destroy_payload();
    pool_.give_back(alarm);
  }

  WeakCore bus_;
  AlarmPool pool_;
  std::vector<Entry> heap_;
  Ticks now_ = {0, 0};
  std::uint64_t last_serial_ = 0;
  std::size_t pending_ = 0;
  Alarm* firing_ = nullptr;
  bool closed_ = false;
};

}  // namespace detail
}  // namespace ev
