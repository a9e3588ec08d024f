// Storage for `post_latest`. These posts are kept beside the queue, so that replacing one frees its
// room at once, and each notes its place in the queue's order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "queue.hpp"
#include "table.hpp"

namespace ev {
namespace detail {

class LatestByKey;

/// Heads a block that holds one record.
struct alignas(8) Latest {
  Latest* previous;
  Latest* next;
  LatestByKey* owner;
  std::uint64_t queued_before;  // How many ordinary posts were made before this one.
  std::uint64_t serial;

  char* memory() noexcept { return reinterpret_cast<char*>(this + 1); }
  Record& record() noexcept { return *reinterpret_cast<Record*>(this + 1); }
};

/// One event's pending posts by key, and its spare blocks, which are all of one size.
class LatestByKey : Pinned {
 public:
  LatestByKey() = default;
  ~LatestByKey() {
    while (spare_ != nullptr) {
      Latest* next = spare_->next;
      ::operator delete(spare_);
      spare_ = next;
    }
  }

  Latest* find(EventKey key) const noexcept {
    return key.has_value() ? keyed_.find(key.value()) : unkeyed_;
  }

  /// A block that `insert` will have room for.
  Latest* take_block(std::size_t record_size) {
    Latest* block = spare_;
    if (block != nullptr) {
      spare_ = block->next;
      return block;
    }
    keyed_.reserve(blocks_ + 1);
    block =
        ::new (::operator new(sizeof(Latest) + record_size)) Latest{nullptr, nullptr, this, 0, 0};
    ++blocks_;
    return block;
  }

  void give_back(Latest* block) noexcept {
    block->next = spare_;
    spare_ = block;
  }

  void insert(EventKey key, Latest* post) noexcept {
    if (key.has_value()) {
      keyed_.insert(key.value(), post);
    } else {
      unkeyed_ = post;
    }
  }

  void erase(EventKey key) noexcept {
    if (key.has_value()) {
      keyed_.erase(key.value());
    } else {
      unkeyed_ = nullptr;
    }
  }

 private:
  Table<Latest> keyed_;
  Latest* unkeyed_ = nullptr;
  Latest* spare_ = nullptr;
  std::size_t blocks_ = 0;
};

/// The pending posts of all events, oldest first.
class LatestOrder : Pinned {
 public:
  Latest* oldest() const noexcept { return oldest_; }
  std::size_t size() const noexcept { return size_; }
  std::size_t bytes() const noexcept { return bytes_; }
  std::uint64_t next_serial() const noexcept { return next_serial_; }

  void link(Latest& post, std::uint64_t queued_before) noexcept {
    post.owner->insert(post.record().envelope().key, &post);
    post.queued_before = queued_before;
    post.serial = next_serial_++;
    post.previous = newest_;
    post.next = nullptr;
    (newest_ != nullptr ? newest_->next : oldest_) = &post;
    newest_ = &post;
    ++size_;
    bytes_ += post.record().size;
  }

  void unlink(Latest& post) noexcept {
    post.owner->erase(post.record().envelope().key);
    (post.previous != nullptr ? post.previous->next : oldest_) = post.next;
    (post.next != nullptr ? post.next->previous : newest_) = post.previous;
    --size_;
    bytes_ -= post.record().size;
  }

 private:
  Latest* oldest_ = nullptr;
  Latest* newest_ = nullptr;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t next_serial_ = 0;
};

}  // namespace detail
}  // namespace ev
