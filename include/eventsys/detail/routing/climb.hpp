// One raise's way from its key to the root of a tree.
//
// The whole path is found before any handler runs, since a handler may destroy any node on it.
#pragma once

#include <cstdint>

#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// The box of a user's `parent_of`. A raise holds it, so it may outlive what the Connection ends,
/// which takes over its marks as an Attachment.
struct Tree : Attachment {
  Tree(Core& core, const void* module) noexcept : spare_path(core.pool.memory()) {
    origin = module;
  }

  EventKey (*parent_of)(Tree& self, EventKey child) = nullptr;
  bool has_ended = false;
  Array<std::uint64_t> spare_path;  // Kept from the last path that was too long for the stack.
};

/// Routes one event through one tree. An event may have several, of which its channel has the
/// newest.
class Climber : Router {
 public:
  Climber(Channel& channel, Tree& tree) noexcept
      : Router{&walk_climbing, &free_spare_paths}, channel_(&channel), tree_(&tree) {}

  void join() noexcept;
  void leave() noexcept;

 private:
  static Climber* newest_of(const Channel& channel) noexcept {
    return static_cast<Climber*>(channel.router);
  }
  static bool walk_climbing(const RoutedRaise& raise);
  static void free_spare_paths(const Channel& channel);

  Channel* channel_;
  Tree* tree_;
  Climber* older_ = nullptr;
  std::uint64_t rank_ = 0;  // Above that of each older one.
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "climb.ipp"
#endif
