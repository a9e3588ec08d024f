// The bodies for handler.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "../extension/foreign_errors.hpp"
#include "handler.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_IMPL Line::Line(const lua_Debug& info, int line)
    : file(info.source[0] == '@' ? info.source + 1 : info.short_src), number(line) {}

EVENTSYS_IMPL std::string Line::text() const { return file + ":" + signed_decimal(number); }

constexpr const char* handler_failure = "the Lua handler of ";

EVENTSYS_IMPL Handler::Handler(Host& host, Shared<CatalogEntry> entry, Channel& channel, Line place)
    : line(std::move(place)),
      number(++host.last_handler),
      host_(Shared<Host>::again(&host)),
      entry_(std::move(entry)),
      core_(*host.catalog->bus.core()),
      channel_(channel),
      nesting_(open_state<ScriptNesting>(core_)) {}

EVENTSYS_IMPL Handler::~Handler() {
  host_->handlers.erase(number);
  host_->tidy(
      [](lua_State* state, void* self) {
        luaL_unref(state, handlers_index, static_cast<Handler*>(self)->names_);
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
  if (EVENTSYS_UNLIKELY(nesting_.depth >= ScriptNesting::watched_from) &&
      !nesting_.admits(core_, channel_, state, line.file, line.number)) {
    return Flow::pass;
  }
  const ScriptNesting::Scope nested(nesting_, channel_, depth_of(core_));
  std::unique_ptr<Snapshot> fields = std::move(host.spare_snapshot);
  if (EVENTSYS_UNLIKELY(fields == nullptr)) fields.reset(new Snapshot());
  entry_->read(payload, *fields, whole_snapshot);
  if (EVENTSYS_UNLIKELY(fields->is_cut())) return fail(entry_->too_deep()), Flow::pass;
#if LUA_VERSION_NUM >= 504
  const bool has_room = make_room(state);
#else
  const bool is_in_script = is_inside_script(state);
  const bool has_room = !is_in_script || make_room_in_script(state);
#endif
  if (EVENTSYS_UNLIKELY(!has_room)) return fail("Lua's stack is full."), Flow::pass;

  Call call = {this, fields.get(), current_key(core_), state, false, {false, 0}};
  const bool is_writable = entry_->is_writable();
  bool succeeded =
      host.protect(state, is_writable ? &run_writable : &run, &call, 0, is_writable ? 2 : 0);
#if LUA_VERSION_NUM == 501
  if (EVENTSYS_UNLIKELY(is_in_script) && host.raising_at != depth_of(core_))
    host.tidy(&warn_of_callback, nullptr);
#endif
  if (EVENTSYS_UNLIKELY(!succeeded)) {
    take_error();
  } else if (is_writable) {
    succeeded = write_back(payload, call);
  }
  host.spare_snapshot = std::move(fields);
  return succeeded && call.stops ? Flow::stop : Flow::pass;
}

EVENTSYS_COLD EVENTSYS_IMPL void Handler::keep_names(lua_State* state, const Snapshot& fields) {
  const Cell* const head = fields.cells();
  lua_createtable(state, static_cast<int>(head->size), 0);
  const Cell* next = head + 1;
  for (int at = 1; at <= static_cast<int>(head->size); ++at, next = end_of(next)) {
    lua_pushlstring(state, next->name->data(), next->name->size());
    lua_rawseti(state, -2, at);
  }
  const int names = luaL_ref(state, handlers_index);
  luaL_unref(state, handlers_index, names_);
  names_ = names;
  first_name_ = head[1].name;
}

EVENTSYS_IMPL void Handler::push_function_and_event(lua_State* state, const Snapshot& fields,
                                                    int origins) {
  const Cell* const head = fields.cells();
  const int size = static_cast<int>(head->size);
  const Cell* next = head + 1;
  if (size == 0 || next->name == nullptr) {
    lua_rawgeti(state, handlers_index, function_);
    return void(push_table(state, fields, head, origins));
  }
  if (EVENTSYS_UNLIKELY(next->name != first_name_)) keep_names(state, fields);
  lua_rawgeti(state, handlers_index, names_);
  lua_rawgeti(state, handlers_index, function_);
  lua_createtable(state, 0, size);
  for (int at = 1; at <= size; ++at) {
    lua_rawgeti(state, -3, at);
    next = push(state, fields, next, origins);
    lua_rawset(state, -3);
  }
}

EVENTSYS_IMPL int Handler::run(lua_State* state, void* context) {
  Call& call = *static_cast<Call*>(context);
  call.handler->push_function_and_event(state, *call.fields, 0);
  call.finish(state);
  return 0;
}

EVENTSYS_IMPL int Handler::run_writable(lua_State* state, void* context) {
  Call& call = *static_cast<Call*>(context);
  const Snapshot& fields = *call.fields;
  const bool has_tables =
      std::any_of(fields.cells() + 1, fields.cells() + fields.size(), &is_table);
  has_tables ? lua_newtable(state) : lua_pushnil(state);
  call.handler->push_function_and_event(state, fields, 1);
  lua_pushvalue(state, -1);
  lua_insert(state, 2);
  call.finish(state);
  lua_settop(state, 2);
  call.untouched = find_untouched(state, fields, 1);
  // LuaJIT raises an error if it cannot grow.
  if (!call.untouched.is_all) luaL_checkstack(state, stack_to_pull, "events");
  return 2;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool Handler::write_back(const void* payload, const Call& call) {
  lua_State* const state = host_->state;
  if (call.untouched.is_all) return lua_pop(state, 2), true;
  const int origins = lua_gettop(state) - 1;
  Rewrite rewrite(*call.fields);
  Value changed;
  std::string mistake;
  {
    const StackScope scope(state, origins - 1);
    Changes changes(state, entry_->name, origins, rewrite);
    if (lua_checkstack(state, stack_to_pull) == 0) {
      mistake = "Lua's stack is full.";
    } else if (!changes.read(origins + 1, call.untouched.fields, changed)) {
      mistake = changes.error();
    }
  }
  if (mistake.empty() && entry_->is_exposed()) mistake = entry_->write(payload, changed, rewrite);
  if (!mistake.empty()) fail(mistake);
  return mistake.empty();
}

EVENTSYS_COLD EVENTSYS_IMPL void Handler::take_error() const {
  std::string why;
  {
    const StackScope scope(host_->state, lua_gettop(host_->state) - 1);
    const Job to_text = [](lua_State* state, void*) {
      if (luaL_callmeta(state, 1, "__tostring") == 0) lua_tostring(state, 1);  // Converts a number.
      return 1;
    };
    if (lua_type(host_->state, -1) != LUA_TSTRING)
      host_->protect(host_->state, to_text, nullptr, 1, 1);
    why = error_at_top(host_->state);
  }
  fail(why);
}

EVENTSYS_COLD EVENTSYS_IMPL void Handler::fail(const std::string& why) const {
  if (!host_->catalog->bus.is_open()) return;  // Its error handler went with it.
  // The failure of a handler further in says where it happened already.
  const std::size_t inner = why.find(handler_failure);
  report_foreign(core_, inner != std::string::npos ? why.substr(inner)
                                                   : handler_failure + entry_->name + " at " +
                                                         line.text() + " failed: " + why);
}

}  // namespace lua
}  // namespace detail
}  // namespace ev
