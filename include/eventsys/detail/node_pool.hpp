// The record of each subscription, at a stable address and found by a 32-bit index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "memory.hpp"

namespace ev {
namespace detail {

class ListenerList;
class UnknownClass;

using NodeId = std::uint32_t;
constexpr NodeId no_node = 0xFFFFFFFF;

/// Room for an object and the platform's largest member pointer, or for any callable as small.
struct Closure {
  alignas(void*) unsigned char bytes[sizeof(void*) + sizeof(void(UnknownClass::*)())];

  /// The object of a method, or the box of a boxed callable.
  void* pointer() const noexcept {
    void* value = nullptr;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
  }
  void set_pointer(void* value) noexcept {
    std::memcpy(bytes, static_cast<void*>(&value), sizeof value);
  }
};

/// Where a handler's state is kept.
enum class Home : unsigned {
  slot,  // One word, copied into the listener list.
  node,  // In the node's closure.
  box    // On the heap: too big for a closure, or in need of its destructor.
};

struct NodeTraits {
  std::uint32_t home : 2;
  std::uint32_t is_method : 1;
  std::uint32_t is_once : 1;
  std::uint32_t line : 28;
};

struct Node {
  Closure closure;
  ListenerList* list;
  const char* file;
  NodeTraits traits;
  int level;
  std::uint32_t position;    // In `list`.
  std::uint32_t generation;  // 0 unless the subscription is live.
  NodeId previous;           // In the object index.
  NodeId next;               // In the object index; once removed, in a chain of unused nodes.

  bool lives_in(Home place) const noexcept { return traits.home == static_cast<unsigned>(place); }
  bool is_method_of(const void* object) const noexcept {
    return traits.is_method && closure.pointer() == object;
  }
  Box* box() const noexcept {
    return lives_in(Home::box) ? static_cast<Box*>(closure.pointer()) : nullptr;
  }
};

/// Nodes come in pages, and a page's memory is returned when its last node is.
class NodePool : Pinned {
 public:
  NodePool() = default;
  ~NodePool() {
    for (const Page& page : pages_) free_aligned(page.nodes);
  }

  Node& operator[](NodeId id) const noexcept {
    return pages_[id / page_size].nodes[id % page_size];
  }

  /// Whether the subscription that had this id and generation is still live.
  bool holds(NodeId id, std::uint32_t generation) const noexcept {
    return pages_[id / page_size].used != 0 && (*this)[id].generation == generation;
  }

  /// Calls `visit(id, node)` for each subscription. It may remove any.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t index = 0; index < pages_.size(); ++index) {
      for (std::uint32_t at = 0; at < size_of_page(index) && pages_[index].used != 0; ++at) {
        Node& node = pages_[index].nodes[at];
        if (node.generation != 0) visit(index * page_size + at, node);
      }
    }
  }

  /// Makes sure that `take` will succeed.
  EVENTSYS_INLINE void reserve() {
    if (EVENTSYS_UNLIKELY(open_ == nullptr)) open_page();
  }

  /// A node with a generation that its id never had.
  EVENTSYS_INLINE Node& take(NodeId& id) noexcept {
    Page& page = *open_;
    id = page.first_free;
    Node& node = page.nodes[id % page_size];
    page.first_free = node.next;
    node.generation = ++page.generation;
    ++page.used;
    if (EVENTSYS_UNLIKELY(page.first_free == no_node || page.is_worn_out())) open_ = nullptr;
    return node;
  }

  EVENTSYS_INLINE void give_back(NodeId id, Node& node) noexcept {
    Page& page = pages_[id / page_size];
    node.next = page.first_free;
    page.first_free = id;
    if (EVENTSYS_UNLIKELY(--page.used == 0 || node.next == no_node)) review(id / page_size);
  }

 private:
  enum : std::uint32_t { page_size = 64, no_page = 0xFFFFFFFF };

  struct Page {
    Node* nodes;
    std::uint32_t generation;
    std::uint32_t used;
    NodeId first_free;
    std::uint32_t next_with_room;

    // Such a page is never used again, or a stale handle could match a new subscription.
    bool is_worn_out() const noexcept { return generation == 0xFFFFFFFF; }
  };

  // The first page is small, for buses that serve as one object's signal.
  static std::uint32_t size_of_page(std::uint32_t index) noexcept {
    return index == 0 ? 4 : std::uint32_t{page_size};
  }

  /// For a page that was full or has become empty.
  EVENTSYS_NOINLINE void review(std::uint32_t index) noexcept {
    Page& page = pages_[index];
    if (&page == open_) return;  // So a subscription that comes and goes does not allocate.
    if (page.used + 1 == size_of_page(index) && !page.is_worn_out()) {
      page.next_with_room = with_room_;
      with_room_ = index;
    }
    if (page.used == 0) {
      free_aligned(page.nodes);
      page.nodes = nullptr;
    }
  }

  EVENTSYS_NOINLINE void open_page() {
    if (with_room_ == no_page) {
      pages_.push_back(Page{nullptr, 0, 0, no_node, no_page});
      with_room_ = static_cast<std::uint32_t>(pages_.size() - 1);
    }
    Page& page = pages_[with_room_];
    if (page.nodes == nullptr) {
      const std::uint32_t count = size_of_page(with_room_);
      // Aligned so that a node is one cache line.
      page.nodes = static_cast<Node*>(allocate_aligned(count * sizeof(Node), 64));
      page.first_free = with_room_ * page_size;
      for (std::uint32_t at = 0; at < count; ++at) {
        Node* node = ::new (page.nodes + at) Node;
        node->generation = 0;
        node->next = at + 1 < count ? page.first_free + at + 1 : no_node;
      }
    }
    open_ = &page;
    with_room_ = page.next_with_room;
  }

  std::vector<Page> pages_;
  Page* open_ = nullptr;               // Where nodes are taken from. It has a free one.
  std::uint32_t with_room_ = no_page;  // Heads a chain of the other pages that do.
};

}  // namespace detail
}  // namespace ev
