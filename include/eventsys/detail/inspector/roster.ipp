// The bodies for roster.hpp.
#pragma once

#include <algorithm>
#include <tuple>

#include "roster.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL bool Roster::Row::operator<(const Row& other) const noexcept {
  return std::tie(group, key, other.priority, id) <
         std::tie(other.group, other.key, priority, other.id);
}

EVENTSYS_IMPL void Roster::clear() noexcept {
  blocks_ = std::vector<Block>();
  size_ = 0;
}

EVENTSYS_IMPL void Roster::add_all(Core& core, const Channel& channel) {
  for_each_listener(core, channel, [this](const ListenerInfo& each) { add(Row(each)); });
}

EVENTSYS_IMPL void Roster::add(const Row& row) {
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

EVENTSYS_IMPL void Roster::remove(const Row& row) noexcept {
  if (blocks_.empty()) return;
  const auto block = block_for(row);
  const auto found = std::lower_bound(block->begin(), block->end(), row);
  if (found == block->end() || found->id != row.id) return;
  block->erase(found);
  --size_;
  if (block->empty()) blocks_.erase(block);
}

EVENTSYS_IMPL const Roster::Row& Roster::operator[](std::size_t position) const noexcept {
  const Block* block = blocks_.data();
  for (; position >= block->size(); ++block) position -= block->size();
  return (*block)[position];
}

EVENTSYS_IMPL bool Roster::holds_only_other_keys(const Block& block, std::int64_t key) noexcept {
  return block.front().group == Group::keyed && block.back().group == Group::keyed &&
         (key < block.front().key || key > block.back().key);
}

EVENTSYS_IMPL std::vector<Roster::Block>::iterator Roster::block_for(const Row& row) noexcept {
  return std::partition_point(blocks_.begin(), blocks_.end() - 1,
                              [&row](const Block& block) { return block.back() < row; });
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
