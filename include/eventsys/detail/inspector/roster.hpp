// The listeners of one event, in calling order.
#pragma once

#include <cstddef>
#include <cstdint>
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
    bool operator<(const Row& other) const noexcept;

    std::int64_t key;
    std::uint64_t id;
    PoolId place;
    int priority;
    Group group;
    bool once;
  };

  void clear() noexcept;
  void add_all(Core& core, const Channel& channel);
  void add(const Row& row);
  void remove(const Row& row) noexcept;

  std::size_t size() const noexcept { return size_; }

  const Row& operator[](std::size_t position) const noexcept;

  /// How many rows come before `group` and `key`.
  std::size_t count_before(Group group, std::int64_t key) const noexcept;

 private:
  using Block = std::vector<Row>;
  enum : std::ptrdiff_t { half_block = 128 };

  std::vector<Block>::iterator block_for(const Row& row) noexcept;

  std::vector<Block> blocks_;  // None is empty.
  std::size_t size_ = 0;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "roster.ipp"
#endif
