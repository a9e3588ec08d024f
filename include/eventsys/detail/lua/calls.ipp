// The bodies for calls.hpp.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "../../fields.hpp"
#include "../catalog/assign.hpp"
#include "../extension/named_caller.hpp"
#include "calls.hpp"
#include "pull.hpp"
#include "push.hpp"
#include "roster.hpp"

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

/// Tells the handlers of an `events.raise` about the script that raised.
class ScriptRaise : NonCopyable {
 public:
  /// The bus must not be gone.
  ScriptRaise(Host& host, lua_State* thread) noexcept
      : host_(host), outer_(host.raising_at), core_(*host.catalog->bus.core()), hold_(core_) {
    host.raising_at = depth_of(core_) + 1;
    ScriptNesting* const nesting =
        thread != host.state ? find_state<ScriptNesting>(core_) : nullptr;
    if (nesting == nullptr || nesting->depth < ScriptNesting::watched_from) return;
    if (!nesting->has_room_on(thread)) (short_of_room_ = nesting)->is_raiser_out_of_room = true;
  }
  ~ScriptRaise() {
    host_.raising_at = outer_;
    if (short_of_room_ != nullptr) short_of_room_->is_raiser_out_of_room = false;
  }

 private:
  Host& host_;
  const std::size_t outer_;
  Core& core_;
  const Hold hold_;
  ScriptNesting* short_of_room_ = nullptr;
};

inline int call_off(lua_State* state);

EVENTSYS_IMPL ScriptCall::ScriptCall(lua_State* state, Host& host, const char* function) noexcept
    : state_(state),
      function_(function),
      host_(Shared<Host>::again(&host)),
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

  Channel* const channel =
      catalog_.bus.is_open() ? open_channel(*catalog_.bus.core(), entry_->type()) : nullptr;
  if (channel == nullptr) return push_handle() != nullptr ? 1 : failed;
  CallHandler listener = {
      std::unique_ptr<Handler>(new Handler(*host_, entry_, *channel, line_of_function(2)))};
  const SourceLocation where = {listener.handler->line.file.c_str(), listener.handler->line.number};
  const std::uint64_t number = listener.handler->number;
  lua_pushvalue(state_, 2);
  if (!host_->protect(state_, &Handler::keep_function, listener.handler.get(), 1, 0)) return failed;
  Target* const target = push_handle();
  if (target == nullptr) return failed;
  target->handler = number;
  if (!catalog_.serves(*entry_)) return 1;  // A finalizer may have undone the exposure.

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
  const Target target = *static_cast<Target*>(lua_touserdata(state_, lua_upvalueindex(2)));
  if (target.timer.serial != 0) return host_->clock->cancel(target.timer), 0;
  const Connection* const kept =
      target.handler != 0 ? host_->handlers.find(target.handler) : nullptr;
  if (kept != nullptr) Connection(*kept).disconnect();
  return 0;
}

EVENTSYS_IMPL int ScriptCall::raise() {
  EventKey key;
  if (!takes(3) || !event() || !optional_key(3, key) || !table(2, entry_->name)) return refuse();
  if (!catalog_.bus.is_open()) return lua_pushboolean(state_, 0), 1;
  bool stopped = false;
  Snapshot written;
  {
    const ScriptRaise raising(*host_, state_);
    if (!passes(catalog_.raise(*entry_, pulled_, key, caller(), stopped, &written)))
      return refuse();
  }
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

EVENTSYS_IMPL int ScriptCall::start_timer(bool repeats) {
  if (!takes(4)) return refuse();
  // First, since making it may run a finalizer, and a timer without one could not be cancelled.
  Target* const target = push_handle();
  if (target == nullptr) return failed;
  Ticks wait = {0, 0};
  EventKey key;
  if (!seconds(repeats, wait) || !event(2) || !has_timers() || !optional_key(4, key) ||
      !table(3, entry_->name)) {
    return refuse();
  }
  const WithCopy with_copy = repeats ? entry_->with_copy() : nullptr;
  const auto start = [&](const EventBuilder& built) {
    if (!catalog_.bus.is_open()) return;  // A constructor may have seen to that.
    const Hold hold(*catalog_.bus.core());
    const Caller script = caller();
    const NamedCaller named(*catalog_.bus.core(), script.name);
    Clock& clock = *host_->clock;
    target->timer = clock.start(built, key, wait, repeats, with_copy);
    clock.hand_over(target->timer, host_->owned);
    clock.hand_over(target->timer, entry_->timers);
    if (!host_->is_open || !catalog_.serves(*entry_)) clock.cancel(target->timer);
  };
  return passes(entry_->make_to_store(pulled_, "put on a timer", start)) ? 1 : refuse();
}

EVENTSYS_IMPL int ScriptCall::declare() {
  Names fields;
  if (!takes(2) || !is(1, LUA_TSTRING, "the event's name") || !table(2, "the fields") ||
      !assign("the fields", field_of<Usage::write>(fields), pulled_)) {
    return refuse();
  }
  const std::string name = text_at(state_, 1).copy();
  const std::uint64_t id = CatalogEntry::declared_id(name);
  // Only a new host's run of a file may change the fields.
  const bool repeats = host_->declarations.find(id) != nullptr;
  Connection undo;
  if (!passes(catalog_.declare(name, std::move(fields), this_module(), undo,
                               repeats ? "" : calling_line().file))) {
    return refuse();
  }
  if (repeats) return undo.disconnect(), 0;  // One is enough.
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

EVENTSYS_IMPL int ScriptCall::make_handle(lua_State* state, void* target) {
  lua_createtable(state, 0, 1);
  lua_pushvalue(state, bridge_index);
  *static_cast<Target**>(target) = ::new (lua_newuserdata(state, sizeof(Target))) Target();
  lua_pushcclosure(state, &call_off, 2);
  lua_setfield(state, 1, "off");
  return 1;
}

EVENTSYS_IMPL ScriptCall::Target* ScriptCall::push_handle() {
  Target* target = nullptr;
  return host_->protect(state_, &make_handle, static_cast<void*>(&target), 0, 1) ? target : nullptr;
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

EVENTSYS_IMPL bool ScriptCall::event(int index) {
  return is(index, LUA_TSTRING, "the event's name") &&
         passes(catalog_.look_up(text_at(state_, index).copy(), entry_));
}

EVENTSYS_IMPL bool ScriptCall::has_timers() {
  const Clock* const clock = host_->clock.get();
  if (clock == nullptr)
    return passes(
        "its LuaHost has no Timers. The game gives them as LuaHost(catalog, state, timers).");
  if (clock->bus() == nullptr) return passes("the Timers of its LuaHost were destroyed.");
  return clock->bus() == catalog_.bus.core() ||
         passes("the Timers of its LuaHost are of another bus than its catalog.");
}

EVENTSYS_IMPL bool ScriptCall::seconds(bool is_period, Ticks& wait) {
  if (!is(1, LUA_TNUMBER, "the seconds") || !pull(1, "the seconds")) return false;
  wait = ticks_of(std::chrono::duration<double>(pulled_.as_real()));
  if (!wait.is_finite()) return passes("the seconds cannot be NaN or infinite.");
  return !is_period || (!wait.is_negative() && !wait.is_zero()) ||
         passes("expected a period of more than zero but found " + pulled_.to_string() + ".");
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
EVENTSYS_NOINLINE inline int guarded(lua_State* state, Host& host, const char* function,
                                     int (ScriptCall::*work)()) noexcept {
  ScriptCall call(state, host, function);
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

inline int enter_host(lua_State* state, const Bridge& bridge, const char* function,
                      int (ScriptCall::*work)()) {
  if (!bridge.is_open) return luaL_error(state, "%s: its LuaHost was destroyed.", function);
  luaL_checkstack(state, stack_to_pull, function);
  // Growing the stack may have run a finalizer.
  const int results = bridge.is_open ? guarded(state, *bridge.host, function, work) : 0;
  return results != ScriptCall::failed ? results : lua_error(state);
}

EVENTSYS_IMPL int enter(lua_State* state, const char* function, int (ScriptCall::*work)()) {
  Bridge& called = bridge_of_running_function(state);
  return enter_host(state, called.has_elders ? bridge_of_caller(state, called) : called, function,
                    work);
}

inline int call_off(lua_State* state) {
  const Bridge& bridge = bridge_of_running_function(state);
  return bridge.is_open ? enter_host(state, bridge, "off", &ScriptCall::off) : 0;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev
