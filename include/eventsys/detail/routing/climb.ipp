// The bodies for climb.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../engine/errors.hpp"
#include "climb.hpp"

namespace ev {
namespace detail {

/// The ancestors of a raise's key that have listeners, nearest first.
class Ancestors : NonCopyable {
 public:
  explicit Ancestors(Tree& tree) noexcept : tree_(tree), rest_(tree.memory) {}
  ~Ancestors() {
    if (rest_.empty()) return;
    rest_.truncate(0);
    rest_.swap(tree_.spare_path);
  }

  /// Follows the tree from `parent` on. False after reporting that it has no root.
  bool find(const RoutedRaise& raise, EventKey parent) {
    // A loop comes back to a mark that moves ever more rarely (Brent's method).
    EventKey mark = raise.key;
    for (std::uint32_t level = 1; parent.has_value() && !tree_.has_ended; ++level) {
      if (parent == mark) return refuse(raise, " form a loop.");
      if (level > most_levels) return refuse(raise, " go on past 1,000,000.");
      if ((level & (level - 1)) == 0) mark = parent;
      if (raise.channel.list_at(parent) != nullptr) add(number_of(parent));
      parent = tree_.parent_of(tree_, parent);
    }
    return true;
  }

  /// True if a listener stopped the raise.
  bool walk(const RoutedRaise& raise) const {
    for (std::size_t at = 0; at < size_ && !tree_.has_ended; ++at) {
      if (raise.walk_at(at < on_stack ? first_[at] : rest_[at - on_stack])) return true;
    }
    return false;
  }

 private:
  enum : std::uint32_t { on_stack = 64, most_levels = 1000000 };

  void add(std::uint64_t key) {
    if (size_ == on_stack) rest_.swap(tree_.spare_path);
    if (size_ < on_stack) {
      first_[size_] = key;
    } else {
      rest_.push_back(key);
    }
    ++size_;
  }

  EVENTSYS_COLD static bool refuse(const RoutedRaise& raise, const char* why) {
    report(&raise.core, {raise.channel.name, " cannot bubble: the parents of the key ",
                         decimal(number_of(raise.key)).c_str(), why,
                         " Return an empty ev::EventKey as the parent of a root."});
    return false;
  }

  Tree& tree_;
  std::size_t size_ = 0;
  std::uint64_t first_[on_stack];
  Array<std::uint64_t> rest_;
};

EVENTSYS_IMPL void Climber::join() noexcept {
  older_ = newest_of(*channel_);
  rank_ = older_ != nullptr ? older_->rank_ + 1 : 0;
  channel_->router = this;
  channel_->has_prelude = true;
  pin(*channel_);
}

EVENTSYS_IMPL void Climber::leave() noexcept {
  unpin(*channel_);
  Climber* newer = newest_of(*channel_);
  if (newer == this) {
    channel_->router = older_;
    return;
  }
  while (newer->older_ != this) newer = newer->older_;
  newer->older_ = older_;
}

EVENTSYS_IMPL void Climber::free_spare_paths(const Channel& channel) {
  for (const Climber* each = newest_of(channel); each != nullptr; each = each->older_) {
    each->tree_->spare_path.clear();
  }
}

EVENTSYS_IMPL bool Climber::walk_climbing(const RoutedRaise& raise) {
  if (!raise.key.has_value()) return raise.walk_prelude() || raise.walk_at(EventKey());
  const auto walk_own_key = [&] { return raise.walk_prelude() || raise.walk_at(raise.key); };
  // The newest tree in which the key has a parent is the one to climb.
  for (const Climber* each = newest_of(raise.channel); each != nullptr;) {
    const std::uint64_t rank = each->rank_;
    {
      Tree& tree = *each->tree_;
      const BoxHold hold(tree);
      const EventKey parent = tree.parent_of(tree, raise.key);
      if (parent.has_value()) {
        Ancestors ancestors(tree);
        if (!ancestors.find(raise, parent)) return false;
        return walk_own_key() || ancestors.walk(raise) || raise.walk_at(EventKey());
      }
    }
    each = newest_of(raise.channel);  // Users' code may have ended any.
    while (each != nullptr && each->rank_ >= rank) each = each->older_;
  }
  return walk_own_key() || raise.walk_at(EventKey());
}

}  // namespace detail
}  // namespace ev
