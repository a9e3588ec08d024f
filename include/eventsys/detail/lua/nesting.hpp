// Ends cycles that run through scripts' handlers.
//
// Lua ends a deep recursion with an error of its own, long before the bus would, and `pcall` hides
// that error. A cycle that branches would then fail once for each of its paths. So the handlers
// have a limit of their own, at which the bus is told to refuse the cycle's events.
#pragma once

#include <cstddef>
#include <string>

#include "../extension/core_access.hpp"
#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

/// The scripts' handlers that are running on one bus, whatever their hosts.
struct ScriptNesting {
  enum : std::size_t { watched_from = 4, limit = 32 };

  struct Frame {
    Channel* event;
    std::size_t raises;  // How many were under way.
  };

  /// Spans a handler's call.
  class Scope : NonCopyable {
   public:
    EVENTSYS_INLINE Scope(ScriptNesting& nesting, Channel& event, std::size_t raises) noexcept
        : nesting_(nesting) {
      nesting.frames[nesting.depth++] = Frame{&event, raises};
    }
    EVENTSYS_INLINE ~Scope() { --nesting_.depth; }

   private:
    ScriptNesting& nesting_;
  };

  /// Whether the handler at a line may be called, once the depth is watched. A cycle is reported.
  bool admits(Core& core, Channel& event, lua_State* state, const std::string& file, int line);

  /// Whether Lua's limit on nested C calls leaves `thread` room for another turn of a cycle.
  bool has_room_on(lua_State* thread) const noexcept;

  /// Refuses the events of the cycle that has led to `frames[depth]`, and returns their names. That
  /// is nothing if they are refused already.
  std::string refuse_cycle(Core& core);

  std::size_t depth;
  bool is_raiser_out_of_room;  // Lua counts the calls of each coroutine apart.
  Frame frames[limit + 1];
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "nesting.ipp"
#endif
