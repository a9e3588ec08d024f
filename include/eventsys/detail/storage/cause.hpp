// What outside the program led to an event.
#pragma once

#include <cstdint>

namespace ev {
namespace detail {

/// An opt-in part sets it, and the bus passes it on to what is posted or timed meanwhile.
struct alignas(8) Cause {
  std::uint64_t id;      // Its source gives it a meaning.
  std::uint32_t source;  // 0 for none.
  bool is_indirect;      // What happens is no prompt answer to it.

  bool is_set() const noexcept { return source != 0; }
  Cause indirect() const noexcept { return Cause{id, source, true}; }
};

}  // namespace detail
}  // namespace ev
