// The bodies for calls.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "../../fields.hpp"
#include "../catalog/assign.hpp"
#include "calls.hpp"
#include "pull.hpp"
#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

struct ListenOptions {
  std::int64_t key;
  int priority;
  bool once;
  bool catch_up;
  bool before_keys;
  EVENTSYS_FIELDS(key, priority, once, catch_up, before_keys);
};

/// A key is 64 bits, with or without a sign.
inline Value signed_key(const Value& key) {
  const Value integer = as_integer(key);
  if (integer.kind() != Value::Kind::integer) return key;
  return static_cast<std::int64_t>(ValueAccess::bits(integer));
}

inline Value with_signed_key(const Value& options) {
  if (options.kind() != Value::Kind::map) return options;
  std::vector<std::pair<Value, Value>> entries;
  for (const Value& name : options.keys()) {
    const Value& given = options[entries.size()];
    entries.emplace_back(name, name == "key" ? signed_key(given) : given);
  }
  return Value::map(std::move(entries));
}

inline int call_off(lua_State* state);

EVENTSYS_IMPL ScriptCall::ScriptCall(lua_State* state, const char* function) noexcept
    : state_(state),
      function_(function),
      host_(Shared<Host>::again(bridge_of_running_function(state).host)),
      catalog_(*host_->catalog) {}

EVENTSYS_IMPL int ScriptCall::on() {
  ListenOptions options = {};
  if (!takes(3) || !event() || !is(2, LUA_TFUNCTION, "the handler") || !table(3, "the options") ||
      !assign("the options", field_of<Usage::write>(options), with_signed_key(pulled_))) {
    return refuse();
  }
  const std::vector<Value>& given = pulled_.keys();
  const bool has_key = std::find(given.begin(), given.end(), "key") != given.end();
  if (has_key && options.before_keys)
    return refuse("a listener cannot have both a key and before_keys.");

  CallHandler listener = {
      std::unique_ptr<Handler>(new Handler(*host_, entry_, line_of_function(2)))};
  const SourceLocation where = {listener.handler->line.file.c_str(), listener.handler->line.number};
  std::uint64_t number = listener.handler->number;
  lua_pushvalue(state_, 2);
  if (!host_->protect(state_, &Handler::keep_function, listener.handler.get(), 1, 0)) return failed;
  lua_pushvalue(state_, lua_upvalueindex(1));
  if (!host_->protect(state_, &make_handle, &number, 1, 1)) return failed;

  host_->handlers.add(number);
  const Options all = priority(options.priority) | (options.once ? once : Options()) |
                      (options.catch_up ? catch_up : Options()) |
                      (options.before_keys ? before_keys : Options());
  const EventKey key =
      has_key ? key_of_any_kind(static_cast<std::uint64_t>(options.key)) : EventKey();
  const Connection connection = catalog_.subscribe(*entry_, std::move(listener), {key, all, where});
  // A handler that caught up may have ended itself, or the host.
  if (Connection* const kept = host_->handlers.find(number)) *kept = connection;
  keep(connection);
  return 1;
}

EVENTSYS_IMPL int ScriptCall::off() {
  const auto number = static_cast<std::uint64_t>(lua_tonumber(state_, lua_upvalueindex(2)));
  if (const Connection* const kept = host_->handlers.find(number)) Connection(*kept).disconnect();
  return 0;
}

EVENTSYS_IMPL int ScriptCall::raise() {
  EventKey key;
  if (!takes(3) || !event() || !optional_key(3, key) || !table(2, entry_->name)) return refuse();
  bool stopped = false;
  Snapshot written;
  if (!passes(catalog_.raise(*entry_, pulled_, key, caller(), stopped, &written))) return refuse();
  if (!written.empty() && lua_istable(state_, 2)) {
    if (written.is_cut()) return refuse(entry_->too_deep());
    Results results = {&written, entry_.get()};
    lua_pushvalue(state_, 2);
    if (!host_->protect(state_, &copy_results, &results, 1, 0)) return failed;
  }
  lua_pushboolean(state_, stopped);
  return 1;
}

EVENTSYS_IMPL int ScriptCall::post() {
  EventKey key;
  if (!takes(3) || !event() || !optional_key(3, key) || !table(2, entry_->name)) return refuse();
  return passes(catalog_.post(*entry_, pulled_, key, caller())) ? 0 : refuse();
}

EVENTSYS_IMPL int ScriptCall::declare() {
  Names fields;
  Connection undo;
  if (!takes(2) || !is(1, LUA_TSTRING, "the event's name") || !table(2, "the fields") ||
      !assign("the fields", field_of<Usage::write>(fields), pulled_) ||
      !passes(
          catalog_.declare(text_at(state_, 1).copy(), std::move(fields), this_module(), undo))) {
    return refuse();
  }
  // One is enough, however often a script repeats it.
  const std::uint64_t id = CatalogEntry::declared_id(text_at(state_, 1).copy());
  if (host_->declarations.find(id) != nullptr) return undo.disconnect(), 0;
  keep(undo);
  host_->declarations.add(id, undo);
  return 0;
}

EVENTSYS_IMPL int ScriptCall::fail(Text why) const noexcept {
  struct Message {
    const char* function;
    Text why;
  } message = {function_, why};
  const Job job = [](lua_State* state, void* context) {
    const Message& own = *static_cast<Message*>(context);
    luaL_where(state, 2);
    lua_pushfstring(state, "%s: ", own.function);
    lua_pushlstring(state, own.why.data, own.why.size);
    return lua_concat(state, 3), 1;
  };
  lua_settop(state_, 0);
  host_->protect(state_, job, &message, 0, 1);
  return failed;
}

EVENTSYS_IMPL int ScriptCall::copy_results(lua_State* state, void* context) {
  const Results& results = *static_cast<Results*>(context);
  const Cell* const head = results.fields->cells();
  const Cell* next = head + 1;
  for (std::size_t at = 0; at < head->size && results.event->is_exposed(); ++at) {
    const bool is_writable = results.event->is_writable(at);
    next->name != nullptr ? void(lua_pushstring(state, next->name->c_str()))
                          : push_integer(state, at + 1, false);
    next = push(state, *results.fields, next);
    is_writable ? lua_rawset(state, 1) : lua_settop(state, 1);
  }
  return 0;
}

EVENTSYS_IMPL int ScriptCall::make_handle(lua_State* state, void* number) {
  lua_createtable(state, 0, 1);
  lua_insert(state, 1);
  lua_pushnumber(state, static_cast<lua_Number>(*static_cast<std::uint64_t*>(number)));
  lua_pushcclosure(state, &call_off, 2);
  lua_setfield(state, 1, "off");
  return 1;
}

EVENTSYS_IMPL bool ScriptCall::passes(std::string mistake) {
  mistake_ = std::move(mistake);
  return mistake_.empty();
}

EVENTSYS_IMPL bool ScriptCall::takes(int most) {
  const int count = lua_gettop(state_);
  if (count <= most) return lua_settop(state_, most), true;
  return passes("expected at most " + signed_decimal(most) + " arguments but found " +
                signed_decimal(count) + ".");
}

EVENTSYS_IMPL bool ScriptCall::is(int index, int type, const std::string& what) {
  return lua_type(state_, index) == type ||
         passes("expected a " + (lua_typename(state_, type) + (" for " + what)) + " but found " +
                (lua_isnil(state_, index) ? "" : "a ") + luaL_typename(state_, index) + ".");
}

EVENTSYS_IMPL bool ScriptCall::event() {
  return is(1, LUA_TSTRING, "the event's name") &&
         passes(catalog_.look_up(text_at(state_, 1).copy(), entry_));
}

EVENTSYS_IMPL bool ScriptCall::pull(int index, const std::string& what) {
  Pull reader(state_, what);
  return reader.value(index, pulled_) || passes(reader.error());
}

EVENTSYS_IMPL bool ScriptCall::table(int index, const std::string& what) {
  if (lua_isnil(state_, index)) return pulled_ = Value::list({}), true;
  return is(index, LUA_TTABLE, what) && pull(index, what);
}

EVENTSYS_IMPL bool ScriptCall::assign(const std::string& what, const Field& field,
                                      const Value& value) {
  FieldNames names;
  Assignment assignment(names, what, Assignment::Missing::keeps_its_value);
  return assignment.to_field(field, value) || passes(assignment.error());
}

EVENTSYS_IMPL bool ScriptCall::optional_key(int index, EventKey& key) {
  if (lua_isnil(state_, index)) return true;
  std::int64_t number = 0;
  if (!pull(index, "the key") ||
      !assign("the key", field_of<Usage::write>(number), signed_key(pulled_)))
    return false;
  return key = key_of_any_kind(static_cast<std::uint64_t>(number)), true;
}

EVENTSYS_IMPL Line ScriptCall::calling_line() const {
  lua_Debug info = {};
  info.source = "";
  for (int level = 1; info.currentline <= 0 && lua_getstack(state_, level, &info) != 0; ++level) {
    lua_getinfo(state_, "Sl", &info);
  }
  return Line(info, info.currentline > 0 ? info.currentline : 0);
}

EVENTSYS_IMPL Line ScriptCall::line_of_function(int index) const {
  lua_Debug info = {};
  lua_pushvalue(state_, index);
  lua_getinfo(state_, ">S", &info);
  return info.linedefined > 0 ? Line(info, info.linedefined) : calling_line();
}

EVENTSYS_IMPL Caller ScriptCall::caller() const {
  const Core* const core = catalog_.bus.core();
  const bool is_wanted =
      core != nullptr && depth_of(*core) == 0 && has_observer(*core, Interest::handlers);
  return Caller{nullptr, is_wanted ? calling_line().text() : ""};
}

/// All C++ objects of a call live in here, and no exception leaves it.
EVENTSYS_NOINLINE inline int guarded(lua_State* state, const char* function,
                                     int (ScriptCall::*work)()) noexcept {
  ScriptCall call(state, function);
#if EVENTSYS_HAS_EXCEPTIONS
  try {
    return (call.*work)();
  } catch (const std::exception& error) {
    return call.fail(text_of(error.what()));
  } catch (...) {
    return call.fail(text_of("a C++ handler threw something that is no std::exception."));
  }
#else
  return (call.*work)();
#endif
}

inline bool has_open_host(lua_State* state) {
  const Host* const host = bridge_of_running_function(state).host;
  return host != nullptr && host->is_open;
}

EVENTSYS_IMPL int enter(lua_State* state, const char* function, int (ScriptCall::*work)()) {
  if (!has_open_host(state)) return luaL_error(state, "%s: its LuaHost was destroyed.", function);
  luaL_checkstack(state, stack_to_pull, function);
  // Growing the stack may have run a finalizer.
  const int results = has_open_host(state) ? guarded(state, function, work) : 0;
  return results != ScriptCall::failed ? results : lua_error(state);
}

inline int call_off(lua_State* state) {
  return has_open_host(state) ? enter(state, "off", &ScriptCall::off) : 0;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev
