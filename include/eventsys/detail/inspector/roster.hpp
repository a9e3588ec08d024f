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
          kind(kind_of(listener.key)),
          group(listener.key.has_value()   ? Group::keyed
                : is_before_keys(listener) ? Group::before_keys
                                           : Group::unkeyed),
          once(listener.once) {}
    bool operator<(const Row& other) const noexcept;
    EventKey event_key() const noexcept { return make_key(static_cast<std::uint64_t>(key), kind); }

    std::int64_t key;
    std::uint64_t id;
    PoolId place;
    int priority;
    KeyKind kind;
    Group group;
    bool once;
  };

  void clear() noexcept;
  void add_all(Core& core, const Channel& channel);
  void add(const Row& row);
  void remove(const Row& row) noexcept;

  std::size_t size() const noexcept { return size_; }

  const Row& operator[](std::size_t position) const noexcept;

  /// Calls `visit` with each row that a raise at `key` reaches, or for no key with every row.
  template <class Visit>
  void for_each_reached(EventKey key, const Visit& visit) const {
    const auto number = static_cast<std::int64_t>(number_of(key));
    for (const Block& block : blocks_) {
      if (key.has_value() && holds_only_other_keys(block, number)) continue;
      for (const Row& row : block) {
        if (!key.has_value() || row.group != Group::keyed || row.key == number) visit(row);
      }
    }
  }

 private:
  using Block = std::vector<Row>;
  enum : std::ptrdiff_t { half_block = 128 };

  static bool holds_only_other_keys(const Block& block, std::int64_t key) noexcept;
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
