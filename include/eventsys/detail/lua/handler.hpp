// A Lua function as a listener.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "changes.hpp"
#include "host.hpp"
#include "nesting.hpp"
#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

/// A place in a script.
struct Line {
  /// From `lua_getinfo` with "S".
  Line(const lua_Debug& info, int line);
  std::string text() const;

  std::string file;
  int number;
};

class Handler : NonCopyable {
 public:
  /// The bus must be open.
  Handler(Host& host, Shared<CatalogEntry> entry, Channel& channel, Line place);
  ~Handler();

  /// A Job that keeps its argument as the handler's function.
  static int keep_function(lua_State* state, void* self);

  Flow call(const void* payload);

  const Line line;
  const std::uint64_t number;

 private:
  struct Call {
    Handler* handler;
    const Snapshot* fields;
    EventKey key;
    const void* stop;
    bool stops;
    Untouched untouched;

    /// Calls the function that lies under the event's table, and leaves its result.
    EVENTSYS_INLINE void finish(lua_State* state) {
      if (key.has_value()) push_integer(state, key.value(), key.value() > INT64_MAX);
      lua_call(state, key.has_value() ? 2 : 1, 1);
      stops = lua_touserdata(state, -1) == stop;
    }
  };

  /// Pushes the function, and then the event's table. It runs only in a Job, and may leave more
  /// under them.
  void push_function_and_event(lua_State* state, const Snapshot& fields, int origins);

  /// Has Lua keep the names of a struct's fields, so that it need not look them up for each call.
  void keep_names(lua_State* state, const Snapshot& fields);

  /// The Job of a call.
  static int run(lua_State* state, void* context);

  /// The Job of a call for a writable event. It returns the origins of the inner tables, and the
  /// event's table.
  static int run_writable(lua_State* state, void* context);

  /// Takes the results of `run_writable`. False after reporting a mistake.
  bool write_back(const void* payload, const Call& call);

  /// Reports the error at the top.
  void take_error() const;

  void fail(const std::string& why) const;

  const Shared<Host> host_;
  const Shared<CatalogEntry> entry_;
  // These three live whenever the handler is called.
  Core& core_;
  Channel& channel_;
  ScriptNesting& nesting_;
  int function_ = LUA_NOREF;
  int names_ = LUA_NOREF;                    // A list.
  const std::string* first_name_ = nullptr;  // Tells which names those are.
};

/// A Handler stays where it is, since the bus points at its file's name.
struct CallHandler {
  std::unique_ptr<Handler> handler;

  Flow operator()(const CatalogState::AnyEvent& payload) const { return handler->call(&payload); }
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "handler.ipp"
#endif
