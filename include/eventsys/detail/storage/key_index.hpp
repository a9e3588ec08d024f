// Finds the pending posts of one key among many.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../support/array.hpp"
#include "../support/table.hpp"
#include "stored_event.hpp"

namespace ev {
namespace detail {

/// It catches up with its queue when it is asked, so posting and draining never pay for it, and
/// each post is entered once. `Queue` has the `Place`, `next` and `popped` of a ChunkQueue.
template <class Queue>
class KeyIndex : NonCopyable {
 public:
  explicit KeyIndex(Memory* memory) noexcept : chains_(memory), entries_(memory) {}

  /// Starts afresh in the same memory, once most entries are of popped stored events. No `visit`
  /// may be under way.
  void forget_popped(const Queue& queue) noexcept {
    if (entries_.empty() || entries_[entries_.size() / 2].number > queue.popped()) return;
    chains_.erase_all();
    entries_.truncate(0);
    entered_ = Place();
  }

  /// Calls `use` with each pending stored event up to `end` that `keys` covers. It may do anything.
  /// Only for one key, and if there is memory for the index, are the other stored events left
  /// unread.
  template <class Use>
  void visit(const Queue& queue, KeyFilter keys, std::uint64_t end, Use use) noexcept {
    if (end <= queue.popped()) return;
    const auto offer = [&](StoredEvent& stored) {
      if (stored.event != nullptr && keys.covers(stored.key())) use(stored);
    };
    if (keys.key.has_value() && catch_up(queue, end)) {
      return visit_chain(queue, number_of(keys.key), end, offer);
    }
    for (Place place = {}; StoredEvent* const stored = queue.next(place, end);) offer(*stored);
  }

  void clear() noexcept {
    chains_.clear();
    entries_.clear();
    entered_ = Place();
  }

 private:
  using Place = typename Queue::Place;

  struct Entry {
    StoredEvent* stored;
    std::uint64_t number;  // What `popped` will be once it has gone.
    std::size_t next;      // At the same key, or 0.
  };
  struct Chain {
    std::size_t first;
    std::size_t last;
  };

  /// False if memory ran out. What it has entered is still right.
  bool catch_up(const Queue& queue, std::uint64_t end) noexcept {
    bool is_whole = false;
    if_memory_allows([&] {
      for (Place place = entered_; entered_.passed < end; entered_ = place) {
        StoredEvent* const stored = queue.next(place, end);
        if (stored != nullptr && stored->has_key()) enter(*stored, place.passed);
      }
      is_whole = true;
    });
    return is_whole;
  }

  void enter(StoredEvent& stored, std::uint64_t number) {
    entries_.reserve_one();
    const std::uint64_t key = number_of(stored.key());
    if (Chain* const chain = chains_.find(key)) {
      chain->last = entries_[chain->last].next = entries_.size();
    } else {
      chains_.insert(key) = Chain{entries_.size(), entries_.size()};
    }
    entries_.push_back(Entry{&stored, number, 0});
  }

  /// It takes the entries of posts that have gone out of the chain, so that none is passed twice.
  template <class Use>
  void visit_chain(const Queue& queue, std::uint64_t key, std::uint64_t end, Use use) noexcept {
    const auto has_gone = [&](std::size_t at) {
      return entries_[at].number <= queue.popped() || entries_[at].stored->is_discarded();
    };
    Chain* const chain = chains_.find(key);
    if (chain == nullptr) return;
    const auto skip_gone = [&](std::size_t at) {
      while (entries_[at].next != 0 && has_gone(at)) at = entries_[at].next;
      return at;
    };
    for (std::size_t at = chain->first = skip_gone(chain->first); entries_[at].number <= end;) {
      if (!has_gone(at)) use(*entries_[at].stored);
      if (entries_[at].next == 0) return;
      at = entries_[at].next = skip_gone(entries_[at].next);
    }
  }

  Table<Chain> chains_;
  Array<Entry> entries_;
  Place entered_ = {};
};

}  // namespace detail
}  // namespace ev
