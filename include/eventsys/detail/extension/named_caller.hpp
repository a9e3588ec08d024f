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
      : core_(!name.empty() && depth_of(core) == 0 ? &core : nullptr) {
    if (core_ != nullptr) shared_state_of(core).caller_name = &name;
  }
  ~NamedCaller() {
    if (core_ != nullptr) shared_state_of(*core_).caller_name = nullptr;
  }

  /// Null if there is none.
  static const std::string* current(Core& core) noexcept {
    return static_cast<const std::string*>(shared_state_of(core).caller_name);
  }

 private:
  Core* const core_;
};

}  // namespace detail
}  // namespace ev
