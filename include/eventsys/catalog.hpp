// Events and their fields by name, for tools and scripts. It has no dependency.
//
//   struct Damage { int amount; EVENTSYS_FIELDS(amount); };
//
//   ev::Catalog catalog(bus);
//   catalog.expose<Damage>();
//   catalog.raise("Damage", ev::Value::map({{"amount", 5}}));
//
// ev::ExposedEvent and ev::FieldInfo are in detail/catalog/schema.hpp, and ev::FieldKind is in
// detail/fields/shape.hpp.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <string>
#include <utility>
#include <vector>

#include "bus.hpp"
#include "detail/fields/describe.hpp"
// This comes after, so that the error for a type that cannot travel lists few includes.
#include "detail/catalog/state.hpp"
#include "fields.hpp"
#include "value.hpp"

namespace ev {

/// The events of one bus that may be reached by name. Use it on the bus's thread. It may be
/// destroyed at any time, inside a handler too, and before or after the bus and whatever was made
/// from it.
///
/// An unknown event or field, a wrong type or a number out of range goes to the bus's error
/// handler, and the call does nothing. So do two events under one name. Errors count positions
/// from 1.
class Catalog {
 public:
  /// Starts with no events.
  explicit Catalog(Bus& bus);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  /// Undoes all that it exposed, and ends the subscriptions that were made by name.
  ~Catalog() { state_->close(); }

  /// Makes `E` known under its wire name, whether or not the result is kept. fields.hpp says what
  /// `E` needs. Disconnecting the result undoes this call, and so does `detach_module`. `E` may be
  /// exposed several times; when the last is undone, the subscriptions made by its name end.
  /// Repeated calls take memory only while their results are kept.
  template <class E>
  EVENTSYS_PER_MODULE Connection expose() {
    using Event = detail::Bare<E>;
    const State state = state_;
    Connection undo;
    report(state, state->expose(detail::erase_event<Event>(detail::CanTravel<Event>()),
                                detail::WireName<Event>::get(), undo));
    return undo;
  }

  /// Makes an event that has no C++ type, with up to 256 fields that hold any Value. It may be
  /// declared again with the same fields. Disconnecting the result undoes this call; the event's
  /// listeners stay, and hear it when it is declared anew. As with `expose`, `detach_module` undoes
  /// it too, and repeated calls take memory only while their results are kept.
  EVENTSYS_PER_MODULE Connection declare(const std::string& name, std::vector<std::string> fields) {
    const State state = state_;
    Connection undo;
    report(state, state->declare(name, std::move(fields), detail::this_module(), undo));
    return undo;
  }

  /// The exposed and declared events, sorted by name. To learn their fields' initial values, it
  /// default-constructs one of each.
  std::vector<ExposedEvent> events() const;

  /// The fields of the raise that an Observer is being told of. Call it only while that raise is
  /// under way. The kind is `none` if the event is not exposed. Parts nested over 32 deep are left
  /// out.
  Value read(const RaiseInfo& raise) const;

  /// Raises the event now, for typed listeners too. True if one stopped it. `fields` is a map for a
  /// struct or a declared event, and a list for a trait or an enum. Fields that are left out keep
  /// their defaults, and `{}` leaves out all.
  bool raise(const std::string& name, const Value& fields, EventKey key = EventKey());

  /// Raises the event now. If it is writable or has a `T&` parameter, `result` gets all its fields
  /// as the handlers left them; otherwise `result` is not changed. Pass `{}` for no key.
  bool raise(const std::string& name, const Value& fields, EventKey key, Value& result);

  /// Queues the event for `Bus::drain`. `fields` is as for `raise`, and is checked now.
  void post(const std::string& name, const Value& fields, EventKey key = EventKey());

  /// Calls `handler` on each raise of the event, as `Bus::subscribe` does. It takes the fields as a
  /// `const Value&`, or takes nothing, and may return `Flow`. A coroutine takes a `Value`. Pass
  /// `{}` for no key.
  template <class F>
  Connection subscribe(const std::string& name, F handler, EventKey key = EventKey(),
                       Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<Value, F>());
    const State state = state_;
    Entry entry;
    if (report(state, detail::is_null(handler) ? "a null function cannot subscribe to " + name + "."
                                               : state->look_up(name, entry))) {
      return Connection();
    }
    return state->subscribe(*entry, ByName<F>{state, entry, std::move(handler)},
                            {key, options, where});
  }

 private:
  friend struct detail::Access;

  using State = detail::Shared<detail::CatalogState>;
  using Entry = detail::Shared<detail::CatalogEntry>;

  template <class F>
  struct ByName {
    State state;
    Entry entry;
    F handler;

    using Returned = detail::ResultOf<detail::Form<Value>, F>;
    using Invoked =
        decltype(detail::invoke<detail::Form<Value>>(Returned(), std::declval<F&>(), nullptr));
    using Result = detail::Select<Returned::value == detail::HandlerResult::task, Invoked, Flow>;

    Result operator()(const detail::CatalogState::AnyEvent& payload) {
      if (!state->serves(*entry)) return Result();
      detail::Snapshot snapshot;
      entry->read(&payload, snapshot, detail::whole_snapshot);
      if (snapshot.is_cut()) return report(state, entry->too_deep()), Result();
      const Value fields = snapshot.value();
      return result_of(detail::invoke<detail::Form<Value>>(Returned(), handler, &fields));
    }

    static Flow result_of(bool stopped) { return stopped ? Flow::stop : Flow::pass; }
    static Result result_of(Result task) { return task; }
  };

  /// True if there was a mistake.
  static bool report(const State& state, const std::string& mistake) {
    if (!mistake.empty()) state->bus.report(mistake);
    return !mistake.empty();
  }

  bool raise_from(const detail::Caller& caller, const std::string& name, const Value& fields,
                  EventKey key, Value* result);

  State state_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/catalog/catalog.ipp"
#endif

EVENTSYS_END_HEADER
