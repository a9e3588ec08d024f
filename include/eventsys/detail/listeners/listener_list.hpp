// The listeners of one event at one key, in calling order.
#pragma once

#include <cstdint>

#include "band.hpp"

namespace ev {
namespace detail {

/// A listener's place in the calling order. It keeps its meaning whatever happens to the list.
struct Position {
  int priority;
  std::uint64_t serial;
  std::uint32_t index;  // Where it was last seen in its band.
};

/// A lone listener lies in the list itself, and needs no allocation. More form a chain of bands, by
/// falling priority. The list can be copied as bytes, so it may lie in a table.
class ListenerList {
 public:
  ListenerList() noexcept { set_bands(nullptr); }

  /// Its `id` is 0 unless the list is one listener. Its thunk is null then too.
  EVENTSYS_INLINE const Slot& lone() const noexcept { return lone_; }
  EVENTSYS_INLINE Band* bands() const noexcept { return lone_.id == 0 ? lone_.bands : nullptr; }
  EVENTSYS_INLINE bool empty() const noexcept { return lone_.id == 0 && lone_.bands == nullptr; }

  std::uint32_t size() const noexcept {
    std::uint32_t count = lone_.id != 0;
    for (const Band* band = bands(); band != nullptr; band = band->next) count += band->live();
    return count;
  }

  /// Makes sure that `insert` will succeed, and returns the band for it; null in an empty list.
  EVENTSYS_INLINE Band* reserve(SubscriptionPool& pool, int priority, Serial serial) {
    if (empty()) return nullptr;
    if (lone_.id != 0) move_lone_to_band(pool);
    Band** link = link_to(priority, number(serial));
    if (EVENTSYS_LIKELY(*link != nullptr && (*link)->priority == priority)) {
      if (EVENTSYS_LIKELY(number(serial) - number((*link)->base) < Band::end_age)) {
        if (EVENTSYS_UNLIKELY((*link)->is_full())) Band::grow(pool, *link);
        return *link;
      }
      link = &(*link)->next;  // Ages have 32 bits, so a second band of this priority begins.
    }
    return *link = Band::make(pool, priority, serial, *link);
  }

  EVENTSYS_INLINE void insert(Band* band, SubscriptionId id, Subscription& record, Thunk thunk,
                              Thunk run_thunk) noexcept {
    const bool in_run = band != nullptr && band->ends_in_run(thunk, run_thunk);
    record.position = band != nullptr ? band->size() : std::uint32_t{Subscription::in_no_band};
    Slot& slot = band != nullptr ? band->append(record.serial) : lone_;
    slot.id = id;
    if (record.traits.once) {
      slot.thunk = nullptr;
      slot.withheld_thunk = thunk;
    } else {
      slot.thunk = in_run ? run_thunk : thunk;
      slot.context = record.context();
    }
  }

  /// One of the listeners, found in constant time. The list must not be empty.
  SubscriptionId any() const noexcept {
    return lone_.id != 0 ? lone_.id : lone_.bands->data()[lone_.bands->size() - 1].id;
  }

  void set_paused(Subscription& record, bool paused) noexcept {
    if (record.traits.paused == paused) return;
    record.traits.paused = paused;
    if (record.traits.once) return;
    Slot& slot = slot_of(record);
    if (paused) {
      slot.withheld_thunk = slot.thunk;
      slot.thunk = nullptr;
    } else {
      slot.thunk = slot.withheld_thunk;
      slot.context = record.context();
    }
  }

  Slot& slot_of(const Subscription& record) noexcept {
    if (lone_.id != 0) return lone_;
    return (*link_to(record.priority, number(record.serial)))->data()[record.position];
  }

  EVENTSYS_INLINE void erase(SubscriptionPool& pool, const Subscription& record,
                             bool may_allocate) noexcept {
    if (lone_.id != 0) return set_bands(nullptr);
    Band*& band = *link_to(record.priority, number(record.serial));
    if (band->live() == 1) return Band::destroy(pool, band);
    band->erase(record.position);
    if (may_allocate && band->is_sparse()) Band::shrink_to_fit(pool, band);
  }

  /// The band in which the calling order goes on after `last`, or null, and the `index` there.
  Band* resume_after(const Position& last, std::uint32_t& index) noexcept {
    if (lone_.id != 0) return nullptr;  // It came after the bands had gone.
    Band* const band = *link_to(last.priority, last.serial);
    const bool same = band != nullptr && band->priority == last.priority;
    index = same ? band->find(band->age_of(last.serial + 1), last.index + 1) : 0;
    return band;
  }

  /// Calls `visit` with each listener's id, in order. It must not change the list.
  template <class Visit>
  void for_each(Visit visit) const {
    if (lone_.id != 0) visit(lone_.id);
    for (Band* band = bands(); band != nullptr; band = band->next) {
      for (std::uint32_t at = 0; at < band->size(); ++at) {
        if (band->data()[at].id != 0) visit(band->data()[at].id);
      }
    }
  }

  void shrink_to_fit(SubscriptionPool& pool) noexcept {
    if (lone_.id != 0) return;
    for (Band** link = &lone_.bands; *link != nullptr; link = &(*link)->next) {
      Band::shrink_to_fit(pool, *link);
    }
  }

 private:
  /// The link to the band that holds this place in the order, or else to the first band after it.
  Band** link_to(int priority, std::uint64_t serial) noexcept {
    EVENTSYS_ASSERT(lone_.id == 0);
    Band** link = &lone_.bands;
    while (*link != nullptr && EVENTSYS_UNLIKELY((*link)->priority > priority))
      link = &(*link)->next;
    for (; *link != nullptr; link = &(*link)->next) {
      const Band* const next = (*link)->next;
      if (EVENTSYS_LIKELY(next == nullptr || next->priority != priority) ||
          number(next->base) > serial) {
        break;
      }
    }
    return link;
  }

  EVENTSYS_NOINLINE void move_lone_to_band(SubscriptionPool& pool) {
    Subscription& record = pool[lone_.id];
    Band* const band = Band::make(pool, record.priority, record.serial, nullptr);
    lone_.age = 0;
    band->append(record.serial) = lone_;
    record.position = 0;
    set_bands(band);
  }

  void set_bands(Band* first) noexcept {
    lone_.thunk = nullptr;
    lone_.bands = first;
    lone_.id = 0;
  }

  Slot lone_;  // While it is blank, it points at the first band.
};

}  // namespace detail
}  // namespace ev
