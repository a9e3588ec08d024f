// The state of a Timers object: a heap of due times over pooled records.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../extension.hpp"
#include "../support/array.hpp"
#include "../support/shared.hpp"
#include "blocks.hpp"

namespace ev {
namespace detail {

/// Callers hold a share of the schedule, since payloads and handlers may destroy the Timers.
class Schedule : public Store {
 public:
  /// It lies in the bus's memory, as do its timers.
  static Shared<Schedule> make(Core& core) {
    const WeakCore bus(core);
    Schedule* const schedule = ::new (allocate(bus.memory(), sizeof(Schedule))) Schedule(bus);
    schedule->join(schedules_of(core));
    return Shared<Schedule>(schedule);
  }
  friend void delete_shared(Schedule* schedule) noexcept {
    const WeakCore bus = schedule->bus_;
    schedule->leave();
    schedule->~Schedule();
    deallocate(bus.memory(), schedule, sizeof(Schedule));
  }

  Core* core() const noexcept { return closed_ ? nullptr : bus_.get(); }
  std::int64_t now() const noexcept { return now_.rounded(); }
  std::size_t pending() const noexcept { return pending_; }
  std::int64_t next_due() const noexcept { return heap_.empty() ? end_of_time : heap_[0].due; }

  bool holds(const TimerBlock* block, std::uint64_t serial) const noexcept {
    return !closed_ && block->serial == serial;
  }

  /// Null if the timer was refused.
  TimerBlock* add(const EventBuilder& event, EventKey key, Ticks wait, bool repeats, Lend lend,
                  const void* caller) {
    Core* const bus = core();
    if (bus == nullptr || !is_open(*bus)) return nullptr;
    EVENTSYS_CHECK_THREAD(*bus, nullptr);
    if (!wait.is_finite() || (repeats && (wait.is_negative() || wait.is_zero()))) {
      const std::string timer = "a timer for " + name_of(*event.type);
      report_message(
          bus, wait.is_finite() ? timer + " needs a period of more than zero." : not_finite(timer));
      return nullptr;
    }
    Channel* channel = open_channel_to_store(*bus, event);
    if (channel == nullptr) return nullptr;

    const Hold hold(*bus);
    const std::size_t size = Record::size_for(event.payload, Record::with_both);
    TimerBlock* block = pool_.take(size);
    Record* record = &Record::start(block + 1, size, event.payload,
                                    Record::parts_for(key.has_value(), true), key);
    record->event = channel;
    pin(*channel);
    record->disposal().destroy = nullptr;  // Until there is a payload.
    auto undo = finally([this, block] { recycle(block); });
    event.build(record->payload(), event.arguments);
    record->disposal().destroy = event.payload.destroy;
    record->sign(*event.type);
    if (core() == nullptr) return nullptr;

    block->due = wait.is_negative() ? now_ : now_ + wait;
    block->period = repeats ? wait : Ticks{0, 0};
    block->lend = lend;
    push(Entry{block->due.rounded(), ++last_serial_, block});
    undo.dismiss();
    block->serial = last_serial_;
    ++pending_;
    by_key_.insert(*block);
    record->disposal().post =
        announce_post(*bus, *channel, PostInfo{0, {}, key, Route::timer, caller, 0, 0});
    return block;
  }

  void cancel(TimerBlock* block) noexcept {
    end(*block);
    drop_cancelled();
    if (block != firing_) recycle(block);
  }

  /// Cancels the timers whose record `matches`, and returns how many.
  template <class Matches>
  std::size_t clear_where(Matches matches) noexcept {
    Cleared cleared = {nullptr, 0};
    for (const Entry& entry : heap_) {
      if (!entry.is_cancelled() && matches(entry.block->record())) clear(*entry.block, cleared);
    }
    return finish(cleared);
  }

  /// The same at one key, without looking at the timers of other keys.
  std::size_t clear_at(EventKey key) noexcept {
    if (key.has_value() && !by_key_.is_on()) {
      by_key_.turn_on();
      for (const Entry& entry : heap_) {
        if (!entry.is_cancelled()) by_key_.insert(*entry.block);
      }
    }
    if (!key.has_value() || !by_key_.is_on()) {
      return clear_where([key](Record& record) { return record.key() == key; });
    }
    Cleared cleared = {nullptr, 0};
    while (TimerBlock* const block = by_key_.any_at(key.value())) clear(*block, cleared);
    return finish(cleared);
  }

  std::size_t advance(Ticks step) {
    Core* const bus = core();
    if (bus == nullptr) {
      close();
      return 0;
    }
    EVENTSYS_CHECK_THREAD(*bus, 0);
    if (!step.is_finite() || step.is_negative() || (now_ + step).rounded() >= end_of_time) {
      report_message(bus,
                     !step.is_finite() ? "Timers::advance was given a step that is NaN or infinite."
                     : step.is_negative() ? "Timers::advance was given a negative step."
                                          : "Timers::advance would take game time past 146 years.");
      return 0;
    }
    if (firing_ == nullptr && !may_deliver(*bus, "advance")) return 0;
    const Hold hold(*bus);
    if (firing_ == nullptr) announce_point(*bus, LoopPoint::before_advance);
    now_ = now_ + step;
    if (firing_ != nullptr) return 0;

    // Timers made from here on are due no earlier than `until`, so they sort behind all that fire.
    const std::int64_t until = now();
    const std::uint64_t newest = last_serial_;
    announce_point(*bus, LoopPoint::advancing);
    std::size_t fired = 0;
    for (;; ++fired) {
      fired += announce_point(*bus, LoopPoint::before_timer);
      // Another fiber may have begun to fire at that point.
      if (core() == nullptr || firing_ != nullptr) break;
      if (next_due() > until || heap_[0].serial > newest) break;
      fire_next(*bus);
    }
    announce_point(*bus, LoopPoint::after_phase);
    return fired;
  }

  void close() noexcept {
    closed_ = true;
    pending_ = 0;
    by_key_.turn_off();
    Array<Entry> entries(bus_.memory());
    entries.swap(heap_);
    for (const Entry& entry : entries) {
      if (entry.is_cancelled()) continue;
      entry.block->serial = 0;
      if (entry.block != firing_) recycle(entry.block);
    }
    // A nested call has no entries, and must not free blocks that the outer one will still ask.
    if (!entries.empty()) pool_.free_spares();
  }

  std::size_t holders = 1;

 private:
  struct Entry {
    std::int64_t due;
    std::uint64_t serial;
    TimerBlock* block;

    bool is_cancelled() const noexcept { return block->serial != serial; }
    /// The standard heap keeps its greatest on top.
    bool operator<(const Entry& other) const noexcept {
      return due != other.due ? due > other.due : serial > other.serial;
    }
  };

  /// Timers that have ended together. Their payloads go last, since a destructor may advance.
  struct Cleared {
    TimerBlock* first;
    std::size_t count;
  };

  explicit Schedule(const WeakCore& bus) noexcept
      : bus_(bus), pool_(bus.memory()), heap_(bus.memory()), by_key_(bus.memory()) {}

  void end(TimerBlock& block) noexcept {
    block.serial = 0;
    --pending_;
    by_key_.erase(block);
  }

  void clear(TimerBlock& block, Cleared& cleared) noexcept {
    end(block);
    ++cleared.count;
    if (&block == firing_) return;
    block.next = cleared.first;
    cleared.first = &block;
  }

  std::size_t finish(Cleared cleared) noexcept {
    drop_cancelled();
    while (TimerBlock* const block = cleared.first) {
      cleared.first = block->next;
      recycle(block);
    }
    return cleared.count;
  }

  void push(const Entry& entry) {
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
  }

  void pop() noexcept {
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.truncate(heap_.size() - 1);
  }

  // Cancelled entries stay in the heap until they reach its top or outnumber the rest.
  void drop_cancelled() noexcept {
    if (heap_.size() > 2 * pending_ + 8) {
      const Entry* const end = std::remove_if(
          heap_.begin(), heap_.end(), [](const Entry& entry) { return entry.is_cancelled(); });
      heap_.truncate(static_cast<std::size_t>(end - heap_.begin()));
      std::make_heap(heap_.begin(), heap_.end());
    }
    while (heap_.size() > pending_ && heap_[0].is_cancelled()) pop();
  }

  void fire_next(Core& bus) {
    TimerBlock* const block = heap_[0].block;
    pop();
    if (block->period.is_zero()) {
      end(*block);
    } else {
      block->due = block->due + block->period;
      push(Entry{block->due.rounded(), block->serial, block});
    }
    drop_cancelled();

    firing_ = block;
    const auto fired = finally([this, block] {
      if (block->serial == 0) recycle(block);
      firing_ = nullptr;
    });
    borrow(block->lend, block->record().payload(), [&](const void* payload) {
      const bool was_cancelled = block->lend != nullptr && block->serial == 0;  // While copying.
      if (!was_cancelled) deliver_record(bus, block->record(), payload, Route::timer);
    });
  }

  void recycle(TimerBlock* block) noexcept {
    if (Core* const bus = bus_.get()) {
      unpin(channel_of(block->record()));
      if (const std::uint64_t post = block->record().post()) announce_post_end(*bus, post);
    }
    block->record().destroy_payload();
    pool_.give_back(block);
  }

  WeakCore bus_;
  TimerPool pool_;
  Array<Entry> heap_;
  TimersByKey by_key_;
  Ticks now_ = {0, 0};
  std::uint64_t last_serial_ = 0;
  std::size_t pending_ = 0;
  TimerBlock* firing_ = nullptr;
  bool closed_ = false;
};

}  // namespace detail
}  // namespace ev
