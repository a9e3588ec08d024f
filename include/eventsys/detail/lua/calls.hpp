// The functions of the table `events`.
#pragma once

#include <string>

#include "handler.hpp"

namespace ev {
namespace detail {
namespace lua {

/// The C++ side of one call from a script. Each function returns how many results are on the stack,
/// or `failed` with the error there.
class ScriptCall : NonCopyable {
 public:
  enum : int { failed = -1 };

  ScriptCall(lua_State* state, Host& host, const char* function) noexcept;
  int on();
  int off();
  int raise();
  int post();
  int after() { return start_timer(false); }
  int every() { return start_timer(true); }
  int declare();

  /// Puts the error on the stack, after the script's file and line.
  int fail(Text why) const noexcept;

 private:
  struct Results {
    const Snapshot* fields;
    const CatalogEntry* event;
  };

  /// What a handle's `off` ends. It lies in a userdata, since Lua's numbers may be too narrow.
  struct Target {
    std::uint64_t handler;
    TimerId timer;
  };

  /// A Job that copies the writable fields into the raiser's table.
  static int copy_results(lua_State* state, void* context);

  /// A Job that returns a handle, and sets the `Target*` at `target`.
  static int make_handle(lua_State* state, void* target);

  /// Null if it failed. The Target is blank, and lasts as long as the handle.
  Target* push_handle();

  int start_timer(bool repeats);

  int refuse() const noexcept { return fail(text_of(mistake_)); }
  int refuse(const std::string& why) const noexcept { return fail(text_of(why)); }

  void keep(const Connection& connection) const {
    host_->is_open ? host_->owned.own(connection) : connection.disconnect();
  }

  // The checks of arguments. Each returns false after noting the mistake.

  bool passes(std::string mistake);
  bool takes(int most);
  bool is(int index, int type, const std::string& what);
  bool event(int index = 1);
  bool has_timers();
  bool seconds(bool is_period, Ticks& wait);
  bool pull(int index, const std::string& what);

  /// Nil counts as an empty one.
  bool table(int index, const std::string& what);

  bool assign(const std::string& what, const Field& field, const Value& value);
  bool optional_key(int index, EventKey& key);

  /// The line of the script that made this call, past any `pcall`.
  Line calling_line() const;

  Line line_of_function(int index) const;
  Caller caller() const;

  lua_State* const state_;
  const char* const function_;
  const Shared<Host> host_;
  CatalogState& catalog_;
  Shared<CatalogEntry> entry_;
  Value pulled_;
  std::string mistake_;
};

int enter(lua_State* state, const char* function, int (ScriptCall::*work)());

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "calls.ipp"
#endif
