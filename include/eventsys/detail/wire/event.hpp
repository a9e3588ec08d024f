// An event on the wire: its name, its arguments, and the events that one recorder or link knows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "../../bus.hpp"
#include "../extension.hpp"
#include "containers.hpp"

namespace ev {
namespace detail {

/// Specialised by EVENTSYS_WIRE_NAME.
template <class E>
struct WireName {
  static const char* get() noexcept { return nullptr; }
};

/// Without its scopes, because compilers disagree on how to spell those.
inline std::string unqualified(const std::string& name) {
  const std::size_t colon = name.rfind(':');
  return colon == std::string::npos ? name : name.substr(colon + 1);
}

/// Writes or reads the arguments of an event: a struct is its own list of fields.
template <class E, bool IsStruct =
                       std::is_void<typename Form<E>::Signature>::value && !std::is_enum<E>::value>
struct Arguments {
  using Write = FieldWriter;
  using Read = FieldReader;
};

template <class E>
struct Arguments<E, true> {
  struct Write {
    Writer& writer;
    void operator()(const E& event) const { Codec<E>::write(writer, event); }
  };
  struct Read {
    Reader& reader;
    void operator()(E& event) const { Codec<E>::read(reader, event); }
  };
};

template <class E>
struct RaiseAt {
  KeyedBus bus;

  template <class... Values>
  bool operator()(Values&... values) const {
    return KeyedBus(bus).raise<E>(values...);
  }
};

template <class E, class Signature = typename Form<E>::Signature>
struct Wire;

/// A struct or enum event has one parameter: itself.
template <class E>
struct Wire<E, void> : Wire<E, Types<Select<Form<E>::IsWritableStruct::value, E&, E>>> {};

template <class E, class... Params>
struct Wire<E, Types<Params...>> {
  using Signature = Types<Params...>;
  using Values = std::tuple<Bare<Params>...>;
  using Each = IndicesOf<Params...>;

  static constexpr Flaw flaw() { return flaw_of<Bare<Params>...>(); }

  /// `payload` is as an observer gets it.
  EVENTSYS_FLATTEN static void write_payload(Writer& writer, const void* payload) {
    const typename Arguments<E>::Write write = {writer};
    Form<E>::call(write, *static_cast<const typename Form<E>::View*>(payload));
  }

  static void write(Writer& writer, const Values& values) {
    spread_over(typename Arguments<E>::Write{writer}, values, Each());
  }

  /// Reads all of `values`, and only then raises them. True if a listener stopped the raise.
  static bool read_and_raise(Reader& reader, KeyedBus bus, Values& values) {
    reader.require_whole();
    spread_over(typename Arguments<E>::Read{reader}, values, Each());
    return spread_over(RaiseAt<E>{bus}, values, Each());
  }

  static void play(Reader& reader, KeyedBus bus) {
    Values values;
    read_and_raise(reader, bus, values);
  }
};

/// Fails to compile, with the reason, if `E` cannot travel.
template <class E>
using CanTravel = Travels<Wire<Bare<E>>::flaw()>;

/// A bus that may be moved, or destroyed first.
class WeakBus {
 public:
  explicit WeakBus(Bus& bus) : core_(Access::core(bus)) {}

  bool is_open() const noexcept { return core() != nullptr && detail::is_open(*core()); }
  /// Null once the bus is gone.
  Core* core() const noexcept { return core_.get(); }
  /// The bus must be open.
  KeyedBus at(EventKey key) const noexcept { return Access::make<KeyedBus>(core(), key); }

  /// The error handler may destroy whatever owns this.
  void report(const std::string& message) const { report_message(core(), message); }

 private:
  WeakCore core_;
};

/// The events that were named to one recorder, replayer or link, with a `Use` for each.
template <class Use>
class Catalog {
 public:
  struct Entry : Use {
    std::string name;
    std::string type_name;
  };

  /// The event's entry, made if need be. Null after reporting an error.
  template <class E>
  Entry* add(const WeakBus& bus) {
    return add(bus, TypeOf<E>::value, WireName<E>::get());
  }

  Entry* find(std::uint64_t event_id) const noexcept { return by_id_.get(event_id); }
  Entry* find(Text name) const noexcept {
    Entry* entry = by_name_.get(hash(name));
    return entry != nullptr && name.is(entry->name) ? entry : nullptr;
  }

 private:
  static std::uint64_t hash(Text name) noexcept {
    std::uint64_t state = 0xCBF29CE484222325ULL;
    for (std::size_t at = 0; at < name.size; ++at) {
      state = (state ^ static_cast<unsigned char>(name.data[at])) * 0x100000001B3ULL;
    }
    return state;
  }

  Entry* add(const WeakBus& bus, EventType& type, const char* chosen_name) {
    if (Entry* known = find(identify(type))) return known;
    std::unique_ptr<Entry> entry(new Entry());
    entry->type_name = name_of(type);
    entry->name = chosen_name != nullptr ? chosen_name : unqualified(entry->type_name);
    const Text name = text_of(entry->name);
    if (!is_wire_name(name)) {
      bus.report(entry->type_name + " cannot travel under the name " + quote(name) +
                 ". Name it with EVENTSYS_WIRE_NAME: " + wire_name_rule() + ".");
      return nullptr;
    }
    if (const Entry* other = by_name_.get(hash(name))) {
      bus.report(other->type_name + " and " + entry->type_name + " both travel under the name " +
                 entry->name + ". Rename one with EVENTSYS_WIRE_NAME.");
      return nullptr;
    }
    by_id_.reserve(entries_.size() + 1);
    by_name_.reserve(entries_.size() + 1);
    entries_.push_back(std::move(entry));
    by_id_.insert(identify(type)) = entries_.back().get();
    by_name_.insert(hash(name)) = entries_.back().get();
    return entries_.back().get();
  }

  std::vector<std::unique_ptr<Entry>> entries_;
  Table<Entry*> by_id_;
  Table<Entry*> by_name_;
};

}  // namespace detail
}  // namespace ev
