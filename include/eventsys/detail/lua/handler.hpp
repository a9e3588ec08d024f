// A Lua function as a listener.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "host.hpp"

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
  Handler(Host& host, Shared<CatalogEntry> entry, Line place) noexcept;
  ~Handler();

  /// A Job that keeps its argument as the handler's function.
  static int keep_function(lua_State* state, void* self);

  Flow call(const void* payload);

  const Line line;
  const std::uint64_t number;

 private:
  struct Call {
    int function;
    const Snapshot* fields;
    EventKey key;
    const void* stop;
    bool is_writable;
    bool stops;
  };

  /// The Job of a call. For a writable event it returns the table as it was, and as it is.
  static int run(lua_State* state, void* context);

  /// Only what the script changed is written, since Lua cannot hold everything as C++ does.
  std::string write_back(const void* payload);

  std::string take_error() const;
  Flow fail(const std::string& why) const;

  const Shared<Host> host_;
  const Shared<CatalogEntry> entry_;
  Core* const core_;  // It lives whenever the handler is called.
  int function_ = LUA_NOREF;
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
