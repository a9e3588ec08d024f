// The listeners of one event, in calling order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "../extension/core_access.hpp"

namespace ev {
namespace detail {
namespace inspector {

/// It is kept in blocks, so that no change to a long list and no look at it takes long.
class Roster {
 public:
  enum class Group : std::uint8_t { before_keys, keyed, unkeyed };

  struct Row {
    explicit Row(const ListenerInfo& listener) noexcept
        : key(static_cast<std::int64_t>(number_of(listener.key))),
          id(listener.id),
          place(listener.place),
          priority(listener.priority),
          group(listener.key.has_value()   ? Group::keyed
                : is_before_keys(listener) ? Group::before_keys
                                           : Group::unkeyed),
          once(listener.once) {}
    bool operator<(const Row& other) const noexcept {
      return std::tie(group, key, other.priority, id) <
             std::tie(other.group, other.key, priority, other.id);
    }

    std::int64_t key;
    std::uint64_t id;
    PoolId place;
    int priority;
    Group group;
    bool once;
  };

  void clear() noexcept {
    blocks_ = std::vector<Block>();
    size_ = 0;
  }

  void add_all(Core& core, const Channel& channel) {
    for_each_listener(core, channel, [this](const ListenerInfo& each) { add(Row(each)); });
  }

  void add(const Row& row) {
    if (blocks_.empty()) {
      blocks_.emplace_back(1, row);
    } else {
      const auto block = block_for(row);
      block->insert(std::upper_bound(block->begin(), block->end(), row), row);
      if (block->size() == 2 * half_block) {
        const auto second =
            blocks_.insert(block + 1, Block(block->begin() + half_block, block->end()));
        (second - 1)->erase((second - 1)->begin() + half_block, (second - 1)->end());
      }
    }
    ++size_;
  }

  void remove(const Row& row) noexcept {
    if (blocks_.empty()) return;
    const auto block = block_for(row);
    const auto found = std::lower_bound(block->begin(), block->end(), row);
    if (found == block->end() || found->id != row.id) return;
    block->erase(found);
    --size_;
    if (block->empty()) blocks_.erase(block);
  }

  std::size_t size() const noexcept { return size_; }

  const Row& operator[](std::size_t position) const noexcept {
    const Block* block = blocks_.data();
    for (; position >= block->size(); ++block) position -= block->size();
    return (*block)[position];
  }

  /// How many rows come before `group` and `key`.
  std::size_t count_before(Group group, std::int64_t key) const noexcept {
    std::size_t count = 0;
    const auto is_before = [&](const Row& row) {
      return std::tie(row.group, row.key) < std::tie(group, key);
    };
    for (const Block& block : blocks_) {
      if (!is_before(block.back())) {
        return count +
               static_cast<std::size_t>(
                   std::partition_point(block.begin(), block.end(), is_before) - block.begin());
      }
      count += block.size();
    }
    return count;
  }

 private:
  using Block = std::vector<Row>;
  enum : std::ptrdiff_t { half_block = 128 };

  std::vector<Block>::iterator block_for(const Row& row) noexcept {
    return std::partition_point(blocks_.begin(), blocks_.end() - 1,
                                [&row](const Block& block) { return block.back() < row; });
  }

  std::vector<Block> blocks_;  // None is empty.
  std::size_t size_ = 0;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev
