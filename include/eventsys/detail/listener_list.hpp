// The listeners of one event at one key, in calling order, in one array that raises walk.
//
// While a raise walks the array nothing in it moves. A removal only blanks its slot. An addition
// goes behind the blank slot at which that raise will end; if it belongs elsewhere or does not fit,
// the list moves to a new array, and the raise finishes in the old one by asking each slot's node.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../event.hpp"
#include "node_pool.hpp"

namespace ev {
namespace detail {

struct Channel;
struct Slot;

/// Calls the handler in `slot`, and those of its neighbours for as long as their thunk is `run`, so
/// that a handler inlines into the loop. Returns the next slot, or null if a handler stopped.
using Thunk = Slot* (*)(Slot* slot, const void* payload, std::uintptr_t run);

/// A `run` that no thunk equals: the thunk calls one handler.
constexpr std::uintptr_t single_step = ~std::uintptr_t{0};

inline std::uintptr_t run_of(Thunk thunk) noexcept {
  return reinterpret_cast<std::uintptr_t>(thunk);
}

struct Slot {
  /// Null for a blank slot, and for one that needs more than a call: its node decides. Null, unlike
  /// a do-nothing function, cannot point into an unloaded plugin.
  Thunk thunk;
  union {
    alignas(void*) unsigned char bytes[sizeof(void*)];  // Home::slot
    void* pointer;                                      // Home::node, Home::box and the end slot
    Thunk parked;                                       // The thunk of a `once` listener
  };
};

/// The slot through which `node`'s handler is called.
inline Slot slot_for(Node& node, Thunk thunk) noexcept {
  Slot slot;
  slot.thunk = thunk;
  slot.pointer = node.lives_in(Home::node) ? node.closure.bytes : node.closure.pointer();
  return slot;
}

/// The part of a list that one raise covers, fixed when it began.
struct Span {
  Slot* begin;
  Slot* end;
  const NodeId* ids;
};

class ListenerList : Pinned {
 public:
  EVENTSYS_NOINLINE ListenerList(Channel* owner, EventKey key) noexcept
      : channel_(owner), key_(key) {
    end_at(0);
  }
  EVENTSYS_NOINLINE ~ListenerList() {
    free_retired();
    if (begin_ != first_array_) ::operator delete(begin_ - 1);
  }

  Slot* begin() const noexcept { return begin_; }
  /// A blank slot that points back at the list.
  Slot* end() const noexcept { return end_; }
  Span span() const noexcept { return Span{begin_, end_, ids_}; }
  Channel* channel() const noexcept { return channel_; }
  EventKey key() const noexcept { return key_; }
  std::uint32_t live() const noexcept { return live_; }
  bool is_walked() const noexcept { return walkers_ != 0; }

  /// A copy of a live node's slot, with its thunk also if it is `once`.
  Slot callable_slot(Node& node) const noexcept {
    const Slot& slot = begin_[node.position];
    return slot_for(node, node.traits.is_once ? slot.parked : slot.thunk);
  }

  /// Whether a listener at `level` goes at the end, with nothing in the way.
  EVENTSYS_INLINE bool can_append(int level) const noexcept {
    return walkers_ == 0 && size() + 1 < capacity_ && level <= lowest_level_;
  }

  EVENTSYS_INLINE std::uint32_t append(int level) noexcept {
    const std::uint32_t at = size();
    end_at(at + 1);
    lowest_level_ = level;
    return at;
  }

  /// Makes a blank slot for any listener, or throws and changes nothing that shows.
  EVENTSYS_NOINLINE std::uint32_t make_place(NodePool& nodes, int level) {
    const std::uint32_t at = place_for(nodes, level);
    const bool walked = walkers_ > stale_walkers_;
    if (size() + (walked ? 2 : 1) >= capacity_ || (walked && at != size())) {
      const std::uint32_t wanted = size() + size() / 4 + 4;
      move_to_new_array(wanted > capacity_ ? wanted : capacity_);
    }
    if (at != size()) {
      vacate(nodes, at);
      return at;
    }
    if (walkers_ > stale_walkers_) {
      end_at(at + 1);
      untidy_ = true;
    }
    return append(level);
  }

  /// Fills the slot that `append` or `make_place` has made.
  EVENTSYS_INLINE void put(std::uint32_t at, NodeId id, const Slot& slot) noexcept {
    ids_[at] = id;
    begin_[at] = slot;
    ++live_;
  }

  /// Blanks the node's slot, and gives the node back as soon as no raise can reach it.
  EVENTSYS_INLINE void erase(NodePool& nodes, NodeId id, Node& node) noexcept {
    begin_[node.position].thunk = nullptr;
    ids_[node.position] = no_node;
    --live_;
    if (EVENTSYS_UNLIKELY(is_walked())) {
      node.next = removed_;
      removed_ = id;
      untidy_ = true;
    } else {
      nodes.give_back(id, node);
      compact_if_sparse(nodes);
    }
  }

  Span begin_walk() noexcept {
    ++walkers_;
    return span();
  }

  /// Walks end in the reverse of the order in which they began.
  void end_walk(NodePool& nodes) noexcept {
    --walkers_;
    if (EVENTSYS_UNLIKELY(untidy_)) tidy(nodes);
  }

  bool has_shortcut = false;  // See core.hpp.

 private:
  std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(end_ - begin_); }

  void end_at(std::uint32_t at) noexcept {
    end_ = begin_ + at;
    end_->thunk = nullptr;
    end_->pointer = this;
    ids_[at] = no_node;
  }

  std::uint32_t place_for(const NodePool& nodes, int level) const noexcept {
    if (live_ == 0 || level <= lowest_level_) return size();
    std::uint32_t at = size();
    bool outranks_some = false;
    for (; at > 0; --at) {
      if (ids_[at - 1] == no_node) continue;
      if (nodes[ids_[at - 1]].level >= level) break;
      outranks_some = true;
    }
    return outranks_some ? at : size();
  }

  void move_slot(NodePool& nodes, std::uint32_t from, std::uint32_t to) noexcept {
    begin_[to] = begin_[from];
    ids_[to] = ids_[from];
    nodes[ids_[to]].position = to;
  }

  // Shifts listeners towards the next blank slot.
  void vacate(NodePool& nodes, std::uint32_t at) noexcept {
    std::uint32_t blank = at;
    while (ids_[blank] != no_node) ++blank;
    if (blank == size()) end_at(blank + 1);
    for (; blank > at; --blank) move_slot(nodes, blank - 1, blank);
  }

  // An array's block holds one slot that links it to other retired arrays, its slots, then its ids.
  EVENTSYS_NOINLINE void move_to_new_array(std::uint32_t capacity) {
    void* block = ::operator new(sizeof(Slot) + capacity * (sizeof(Slot) + sizeof(NodeId)));
    const Span old = span();
    const std::uint32_t count = size();
    begin_ = static_cast<Slot*>(block) + 1;
    ids_ = reinterpret_cast<NodeId*>(begin_ + capacity);
    capacity_ = capacity;
    std::memcpy(begin_, old.begin, count * sizeof(Slot));
    std::memcpy(ids_, old.ids, count * sizeof(NodeId));
    end_at(count);

    const bool walked = walkers_ > stale_walkers_;
    if (walked) {
      for (Slot* slot = old.begin; slot != old.end; ++slot) slot->thunk = nullptr;
      stale_walkers_ = walkers_;
      untidy_ = true;
    }
    if (old.begin == first_array_) return;
    if (walked) {
      old.begin[-1].pointer = retired_;
      retired_ = old.begin - 1;
    } else {
      ::operator delete(old.begin - 1);
    }
  }

  EVENTSYS_NOINLINE void free_retired() noexcept {
    while (retired_ != nullptr) {
      Slot* block = retired_;
      retired_ = static_cast<Slot*>(block->pointer);
      ::operator delete(block);
    }
  }

  EVENTSYS_NOINLINE void tidy(NodePool& nodes) noexcept {
    if (stale_walkers_ > walkers_) stale_walkers_ = walkers_;
    if (is_walked()) return;
    untidy_ = false;
    free_retired();
    while (removed_ != no_node) {
      const NodeId id = removed_;
      removed_ = nodes[id].next;
      nodes.give_back(id, nodes[id]);
    }
    compact_if_sparse(nodes);
  }

  // A short list is always compacted, since a blank slot takes a raise off the fast path.
  void compact_if_sparse(NodePool& nodes) noexcept {
    if (size() <= 16 || size() >= live_ * 2) compact(nodes);
  }

  EVENTSYS_NOINLINE void compact(NodePool& nodes) noexcept {
    std::uint32_t kept = 0;
    // Blank slots fall at random, so this loop has no branch on them.
    for (std::uint32_t at = 0, count = size(); at < count; ++at) {
      const NodeId id = ids_[at];
      begin_[kept] = begin_[at];
      ids_[kept] = id;
      kept += id != no_node;
    }
    for (std::uint32_t at = 0; at < kept; ++at) nodes[ids_[at]].position = at;
    end_at(kept);
    if (capacity_ > 64 && capacity_ / 8 > kept) {
      if_memory_allows([&] { move_to_new_array(kept * 2 + 4); });
    }
  }

  Slot* begin_ = first_array_;
  Slot* end_ = nullptr;
  Slot first_array_[2] = {};  // A lone listener needs no allocation.
  NodeId* ids_ = first_ids_;
  std::uint32_t live_ = 0;
  std::uint32_t walkers_ = 0;
  std::uint32_t stale_walkers_ = 0;  // Those of the walkers that are in retired arrays.
  std::uint32_t capacity_ = 2;       // Counts the end slot.
  NodeId first_ids_[2] = {};
  int lowest_level_ = 0;  // No live listener has a lower priority.
  NodeId removed_ = no_node;
  bool untidy_ = false;
  Slot* retired_ = nullptr;
  Channel* channel_;
  EventKey key_;
};

}  // namespace detail
}  // namespace ev
