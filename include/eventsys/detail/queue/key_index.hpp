// Finds the pending posts of one key among many.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../support/array.hpp"
#include "../support/table.hpp"
#include "chunks.hpp"

namespace ev {
namespace detail {

/// It catches up with the queue when it is asked, so posting and draining never pay for it, and
/// each post is entered once.
class KeyIndex : NonCopyable {
 public:
  explicit KeyIndex(Memory* memory) noexcept : chains_(memory), entries_(memory) {}

  /// Starts afresh in the same memory, once most entries are of popped records. No `visit` may be
  /// under way.
  void forget_popped(const ChunkQueue& queue) noexcept {
    if (entries_.size() <= 2 * (queue.pushed() - queue.popped())) return;
    chains_.erase_all();
    entries_.truncate(0);
    entered_ = ChunkQueue::Place();
  }

  /// No post may be under construction. If it throws, what it has entered is still right.
  void update(const ChunkQueue& queue) {
    for (ChunkQueue::Place place = entered_; Record* record = queue.next(place, queue.pushed());
         entered_ = place) {
      if (!record->has_key()) continue;
      entries_.reserve_one();
      Chain* chain = chains_.find(record->key().value());
      if (chain != nullptr) {
        chain->last = entries_[chain->last].next = entries_.size();
      } else {
        chains_.insert(record->key().value()) = Chain{entries_.size(), entries_.size()};
      }
      entries_.push_back(Entry{record, place.passed, 0});
    }
  }

  /// Calls `use` with each pending record of `key` among the first `end`. It may do anything.
  template <class Use>
  void visit(const ChunkQueue& queue, std::uint64_t key, std::uint64_t end, Use use) {
    const auto is_pending = [&](std::size_t at) {
      return entries_[at].number > queue.popped() && entries_[at].record->event != nullptr;
    };
    Chain* const chain = chains_.find(key);
    if (chain == nullptr) return;
    while (chain->first != chain->last && !is_pending(chain->first)) {
      chain->first = entries_[chain->first].next;
    }
    std::size_t at = chain->first;
    do {
      if (entries_[at].number <= end && is_pending(at)) use(*entries_[at].record);
      at = entries_[at].next;
    } while (at != 0);
  }

  void clear() noexcept {
    chains_.clear();
    entries_.clear();
    entered_ = ChunkQueue::Place();
  }

 private:
  struct Entry {
    Record* record;
    std::uint64_t number;  // From 1, as `pushed` counts.
    std::size_t next;      // At the same key, or 0.
  };
  struct Chain {
    std::size_t first;
    std::size_t last;
  };

  Table<Chain> chains_;
  Array<Entry> entries_;
  ChunkQueue::Place entered_ = {};
};

}  // namespace detail
}  // namespace ev
