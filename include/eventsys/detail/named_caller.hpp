// Lets code that has no address to show, such as a script, tell a tracer who raises and posts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "extension.hpp"

namespace ev {
namespace detail {

/// While it lives, its name stands for the null `caller` of what is raised or posted from outside
/// any handler. Whoever makes it holds the core.
class NamedCaller : NonCopyable {
 public:
  /// The name must outlive it. An empty one does nothing.
  NamedCaller(Core& core, const std::string& name)
      : core_(!name.empty() && depth_of(core) == 0 ? &core : nullptr) {
    if (core_ != nullptr) shared_words(core, word).first = reinterpret_cast<std::uintptr_t>(&name);
  }
  ~NamedCaller() {
    if (core_ != nullptr) shared_words(*core_, word).first = 0;
  }

  /// Null if there is none.
  static const std::string* current(Core& core) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it was made from this pointer.
    return reinterpret_cast<const std::string*>(
        static_cast<std::uintptr_t>(shared_words(core, word).first));
  }

 private:
  enum : std::uint64_t { word = 0x43616C6C6572 };
  Core* const core_;
};

}  // namespace detail
}  // namespace ev
