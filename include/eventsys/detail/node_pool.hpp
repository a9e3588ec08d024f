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

struct Node {
  Closure closure;
  ListenerList* list;
  const char* file;
  std::uint32_t line : 28;
  std::uint32_t home : 2;
  std::uint32_t is_method : 1;
  std::uint32_t is_once : 1;
  int level;
  std::uint32_t position;    // In `list`.
  std::uint32_t generation;  // 0 unless the subscription is live.
  NodeId previous;           // In the object index.
  NodeId next;               // In the object index; once removed, in a chain of unused nodes.

  bool lives_in(Home place) const noexcept { return home == static_cast<unsigned>(place); }
  Box* box() const noexcept {
    return lives_in(Home::box) ? static_cast<Box*>(closure.pointer()) : nullptr;
  }
};

/// Nodes come in pages, and a page's memory is returned when its last node is.
class NodePool : Pinned {
 public:
  NodePool() = default;
  ~NodePool() {
    for (const Page& page : pages_) delete[] page.nodes;
    delete[] spare_;
  }

  Node& operator[](NodeId id) const noexcept {
    return pages_[id / page_size].nodes[id % page_size];
  }

  /// The subscription at `id`, or null if there is none.
  Node* live(NodeId id) const noexcept {
    const Page& page = pages_[id / page_size];
    if (page.used == 0 || id % page_size >= size_of_page(id / page_size)) return nullptr;
    Node& node = page.nodes[id % page_size];
    return node.generation != 0 ? &node : nullptr;
  }

  /// Every id is below this.
  NodeId id_limit() const noexcept { return static_cast<NodeId>(pages_.size()) * page_size; }

  /// Makes sure that `take` will succeed.
  void reserve() {
    if (with_room_ == no_page || pages_[with_room_].nodes == nullptr) open_page();
  }

  /// A node with a generation that its id never had.
  NodeId take() noexcept {
    Page& page = pages_[with_room_];
    const NodeId id = page.first_free;
    Node& node = page.nodes[id % page_size];
    page.first_free = node.next;
    node.generation = ++page.generation;
    ++page.used;
    if (page.first_free == no_node || page.is_worn_out()) with_room_ = page.next_with_room;
    return id;
  }

  void give_back(NodeId id) noexcept {
    const std::uint32_t index = id / page_size;
    Page& page = pages_[index];
    if (page.first_free == no_node && !page.is_worn_out()) {
      page.next_with_room = with_room_;
      with_room_ = index;
    }
    page.nodes[id % page_size].next = page.first_free;
    page.first_free = id;
    if (--page.used == 0 && index != 0) {
      // One spare keeps a subscription that comes and goes from allocating each time.
      delete[] spare_;
      spare_ = page.nodes;
      page.nodes = nullptr;
    }
  }

 private:
  enum : std::uint32_t { page_size = 32, no_page = 0xFFFFFFFF };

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

  EVENTSYS_NOINLINE void open_page() {
    if (with_room_ == no_page) {
      pages_.push_back(Page{nullptr, 0, 0, no_node, no_page});
      with_room_ = static_cast<std::uint32_t>(pages_.size() - 1);
    }
    Page& page = pages_[with_room_];
    const std::uint32_t count = size_of_page(with_room_);
    page.nodes = spare_ != nullptr ? spare_ : new Node[count];
    spare_ = nullptr;
    page.first_free = with_room_ * page_size;
    for (std::uint32_t at = 0; at < count; ++at) {
      page.nodes[at].generation = 0;
      page.nodes[at].next = at + 1 < count ? page.first_free + at + 1 : no_node;
    }
  }

  std::vector<Page> pages_;
  std::uint32_t with_room_ = no_page;
  Node* spare_ = nullptr;
};

}  // namespace detail
}  // namespace ev
