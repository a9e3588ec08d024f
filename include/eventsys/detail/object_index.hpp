// Finds the method subscriptions of an object: a hash table chained through the nodes themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "node_pool.hpp"
#include "table.hpp"

namespace ev {
namespace detail {

class ObjectIndex : Pinned {
 public:
  explicit ObjectIndex(NodePool& nodes) noexcept : nodes_(nodes) {}

  /// The start of a chain, along `Node::next`, that holds all of `object`'s nodes among others.
  NodeId chain(const void* object) const noexcept {
    return buckets_.empty() ? no_node : buckets_[bucket_of(object)];
  }

  /// Makes sure that `insert` will succeed.
  void reserve() {
    if (size_ >= buckets_.size() * 2) resize(buckets_.empty() ? smallest_bits : 64 - shift_ + 1);
  }

  void insert(NodeId id) noexcept {
    Node& node = nodes_[id];
    NodeId& first = buckets_[bucket_of(node.closure.pointer())];
    node.previous = no_node;
    node.next = first;
    if (first != no_node) nodes_[first].previous = id;
    first = id;
    ++size_;
  }

  void erase(const Node& node) noexcept {
    if (node.next != no_node) nodes_[node.next].previous = node.previous;
    if (node.previous != no_node) {
      nodes_[node.previous].next = node.next;
    } else {
      buckets_[bucket_of(node.closure.pointer())] = node.next;
    }
    --size_;
  }

  void shrink_if_sparse() noexcept {
    if (64 - shift_ >= smallest_bits + 4 && size_ * 32 < buckets_.size()) {
      if_memory_allows([this] { resize(64 - shift_ - 4); });
    }
  }

 private:
  enum : unsigned { smallest_bits = 2 };

  std::size_t bucket_of(const void* object) const noexcept {
    return spread(reinterpret_cast<std::uintptr_t>(object), shift_);
  }

  EVENTSYS_NOINLINE void resize(unsigned bits) {
    std::vector<NodeId> old(std::size_t{1} << bits, no_node);
    buckets_.swap(old);
    shift_ = 64 - bits;
    size_ = 0;
    for (NodeId id : old) {
      while (id != no_node) {
        const NodeId next = nodes_[id].next;
        insert(id);
        id = next;
      }
    }
  }

  NodePool& nodes_;
  std::vector<NodeId> buckets_;
  unsigned shift_ = 63;
  std::size_t size_ = 0;
};

}  // namespace detail
}  // namespace ev
