// Finds the method subscriptions of an object: a hash table chained through the nodes themselves.
// It is filled only when asked, so growing is cheap and those who keep handles never pay for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "node_pool.hpp"
#include "table.hpp"

namespace ev {
namespace detail {

class ObjectIndex : Pinned {
 public:
  explicit ObjectIndex(NodePool& nodes) noexcept : nodes_(nodes) {}
  ~ObjectIndex() { delete[] buckets_; }

  /// The start of a chain, along `Node::next`, that holds all of `object`'s nodes among others.
  NodeId chain(const void* object) noexcept {
    if (size_ == 0) return no_node;
    if (!filled_) fill();
    return bucket_of(object);
  }

  /// Makes sure that `insert` will succeed, and that `chain` need not allocate.
  void reserve() {
    if (size_ == capacity_) grow();
  }

  void insert(NodeId id, Node& node) noexcept {
    ++size_;
    if (filled_) link(id, node);
  }

  void erase(const Node& node) noexcept {
    --size_;
    if (!filled_) return;
    if (node.next != no_node) nodes_[node.next].previous = node.previous;
    (node.previous != no_node ? nodes_[node.previous].next : bucket_of(node.closure.pointer())) =
        node.next;
  }

 private:
  NodeId& bucket_of(const void* object) const noexcept {
    return buckets_[spread(reinterpret_cast<std::uintptr_t>(object), shift_)];
  }

  void link(NodeId id, Node& node) noexcept {
    NodeId& first = bucket_of(node.closure.pointer());
    node.previous = no_node;
    node.next = first;
    if (first != no_node) nodes_[first].previous = id;
    first = id;
  }

  EVENTSYS_NOINLINE void grow() {
    const std::size_t doubled = std::size_t{2} << (64 - shift_);
    NodeId* larger = new NodeId[doubled];
    delete[] buckets_;
    buckets_ = larger;
    capacity_ = doubled;
    --shift_;
    filled_ = false;
  }

  EVENTSYS_NOINLINE void fill() noexcept {
    std::memset(buckets_, 0xFF, capacity_ * sizeof(NodeId));
    nodes_.for_each([this](NodeId id, Node& node) {
      if (node.traits.is_method) link(id, node);
    });
    filled_ = true;
  }

  NodePool& nodes_;
  NodeId* buckets_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  unsigned shift_ = 63;
  bool filled_ = false;
};

}  // namespace detail
}  // namespace ev
