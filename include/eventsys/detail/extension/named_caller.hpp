// Lets code that has no address to show, such as a script, tell a tracer who raises and posts.
#pragma once

#include <string>

#include "core_access.hpp"

namespace ev {
namespace detail {

/// While it lives, its name stands for the null `caller` of what is raised or posted from outside
/// any handler. Whoever makes it holds the core.
class NamedCaller : NonCopyable {
 public:
  /// The name must outlive it. An empty one does nothing.
  NamedCaller(Core& core, const std::string& name)
      : state_(!name.empty() && depth_of(core) == 0 ? &open_state<State>(core) : nullptr) {
    if (state_ != nullptr) state_->name = &name;
  }
  ~NamedCaller() {
    if (state_ != nullptr) state_->name = nullptr;
  }

  /// Null if there is none.
  static const std::string* current(const Core& core) noexcept {
    const State* const state = find_state<State>(core);
    return state != nullptr ? state->name : nullptr;
  }

 private:
  struct State {
    const std::string* name;
  };

  State* const state_;
};

}  // namespace detail
}  // namespace ev
