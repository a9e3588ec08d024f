// The bodies for handler.hpp.
#pragma once

#include <cstddef>
#include <utility>

#include "handler.hpp"
#include "pull.hpp"
#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_IMPL Line::Line(const lua_Debug& info, int line)
    : file(info.source[0] == '@' ? info.source + 1 : info.short_src), number(line) {}

EVENTSYS_IMPL std::string Line::text() const { return file + ":" + signed_decimal(number); }

/// Lua ends a deep recursion with an error of its own, long before the bus would. A cycle that
/// branches would then fail once for each of its paths, so the bus's limit is brought near.
class ScriptDepth : NonCopyable {
 public:
  EVENTSYS_INLINE explicit ScriptDepth(CatalogState& catalog) noexcept : catalog_(catalog) {
    if (EVENTSYS_UNLIKELY(++catalog.script_depth == half)) lower_limit();
  }
  EVENTSYS_INLINE ~ScriptDepth() {
    --catalog_.script_depth;
    if (old_limit_ != 0 && catalog_.bus.is_open())
      set_nesting_limit(*catalog_.bus.core(), old_limit_);
  }

 private:
  enum : std::size_t { half = 16 };

  EVENTSYS_COLD void lower_limit() noexcept {
    Core& core = *catalog_.bus.core();
    if (nesting_limit_of(core) <= depth_of(core) + half) return;
    old_limit_ = nesting_limit_of(core);
    set_nesting_limit(core, depth_of(core) + half);
  }

  CatalogState& catalog_;
  std::size_t old_limit_ = 0;
};

constexpr const char* handler_failure = "the Lua handler of ";

EVENTSYS_IMPL Handler::Handler(Host& host, Shared<CatalogEntry> entry, Line place) noexcept
    : line(std::move(place)),
      number(++host.last_handler),
      host_(Shared<Host>::again(&host)),
      entry_(std::move(entry)),
      core_(host.catalog->bus.core()) {}

EVENTSYS_IMPL Handler::~Handler() {
  host_->handlers.erase(number);
  host_->tidy(
      [](lua_State* state, void* self) {
        return luaL_unref(state, handlers_index, static_cast<Handler*>(self)->function_), 0;
      },
      this);
}

EVENTSYS_IMPL int Handler::keep_function(lua_State* state, void* self) {
  static_cast<Handler*>(self)->function_ = luaL_ref(state, handlers_index);
  return 0;
}

EVENTSYS_IMPL Flow Handler::call(const void* payload) {
  Host& host = *host_;
  if (EVENTSYS_UNLIKELY(!host.is_open || !host.catalog->serves(*entry_))) return Flow::pass;
  lua_State* const state = host.state;
  const EventKey key = current_key(*core_);
  const ScriptDepth depth(*host.catalog);
  std::unique_ptr<Snapshot> fields = std::move(host.spare_snapshot);
  if (EVENTSYS_UNLIKELY(fields == nullptr)) fields.reset(new Snapshot());
  entry_->read(payload, *fields, whole_snapshot);
  if (EVENTSYS_UNLIKELY(fields->is_cut())) return fail(entry_->too_deep());
  if (EVENTSYS_UNLIKELY(!make_room(state))) return fail("Lua's stack is full.");

  Call call = {function_, fields.get(), key, state, entry_->is_writable(), false};
  const bool succeeded = host.protect(state, &run, &call, 0, call.is_writable ? 2 : 0);
  host.spare_snapshot = std::move(fields);
  if (EVENTSYS_UNLIKELY(!succeeded)) return fail(take_error());
  if (call.is_writable) {
    const std::string mistake = write_back(payload);
    if (!mistake.empty()) return fail(mistake);
  }
  return call.stops ? Flow::stop : Flow::pass;
}

EVENTSYS_IMPL int Handler::run(lua_State* state, void* context) {
  Call& call = *static_cast<Call*>(context);
  if (call.is_writable) {
    push_table(state, *call.fields, call.fields->cells());
    push_table(state, *call.fields, call.fields->cells());
  }
  lua_rawgeti(state, handlers_index, call.function);
  if (call.is_writable) {
    lua_pushvalue(state, 2);
  } else {
    push_table(state, *call.fields, call.fields->cells());
  }
  if (call.key.has_value()) push_integer(state, call.key.value(), call.key.value() > INT64_MAX);
  lua_call(state, call.key.has_value() ? 2 : 1, 1);
  call.stops = lua_touserdata(state, -1) == call.stop;
  if (!call.is_writable) return 0;
  lua_pop(state, 1);
  luaL_checkstack(state, stack_to_pull, "events");  // LuaJIT raises an error if it cannot grow.
  return 2;
}

EVENTSYS_IMPL std::string Handler::write_back(const void* payload) {
  lua_State* const state = host_->state;
  const int original = lua_gettop(state) - 1;
  Value changes;
  {
    const StackScope scope(state, original - 1);
    if (lua_checkstack(state, stack_to_pull) == 0) return "Lua's stack is full.";
    if (is_unchanged(state, original, original + 1)) return "";
    Pull pull(state, entry_->name);
    if (!pull.changes(original, original + 1, changes)) return pull.error();
  }
  return entry_->is_exposed() ? entry_->write(payload, changes) : "";
}

EVENTSYS_IMPL std::string Handler::take_error() const {
  const StackScope scope(host_->state, lua_gettop(host_->state) - 1);
  const Job to_text = [](lua_State* state, void*) {
    if (luaL_callmeta(state, 1, "__tostring") == 0) lua_tostring(state, 1);  // Converts a number.
    return 1;
  };
  if (lua_type(host_->state, -1) != LUA_TSTRING)
    host_->protect(host_->state, to_text, nullptr, 1, 1);
  return error_at_top(host_->state);
}

EVENTSYS_COLD EVENTSYS_IMPL Flow Handler::fail(const std::string& why) const {
  if (!host_->catalog->bus.is_open()) return Flow::pass;  // Its error handler went with it.
  // The failure of a handler further in says where it happened already.
  const std::size_t inner = why.find(handler_failure);
  host_->catalog->bus.report(inner != std::string::npos ? why.substr(inner)
                                                        : handler_failure + entry_->name + " at " +
                                                              line.text() + " failed: " + why);
  return Flow::pass;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev
