// An event on the wire: its arguments, and the events that one recorder or link knows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../extension/weak_bus.hpp"
#include "../fields/event.hpp"
#include "../fields/wire_name.hpp"
#include "codec.hpp"

namespace ev {
namespace detail {

template <class E>
struct RaiseAt {
  KeyedBus bus;

  template <class... Values>
  bool operator()(Values&... values) const {
    return KeyedBus(bus).raise<E>(values...);
  }
};

template <class E>
struct Wire : EventFields<E> {
  using Values = typename EventFields<E>::Values;

  /// `payload` is as an observer gets it.
  static void write_payload(Writer& writer, const void* payload) {
    EventFields<E>::read_payload(payload, EncodeArray{writer});
  }

  static void write(Writer& writer, const Values& values) {
    EventFields<E>::read(values, EncodeArray{writer});
  }

  static void read(Reader& reader, Values& values, const WrittenAs& written = WrittenAs()) {
    reader.require_whole();
    EventFields<E>::write(values, DecodeArray(reader, written));
  }

  static Layout layout() {
    Layout found;
    EventFields<E>::read(Values(),
                         [&found](const Parts& parts) { return found = survey(parts), true; });
    return found;
  }

  /// True if a listener stopped the raise.
  static bool raise(KeyedBus bus, Values& values) {
    return spread_over(RaiseAt<E>{bus}, values, typename EventFields<E>::Each());
  }
};

/// The events that were named to one recorder, replayer or link, with a `Use` for each.
template <class Use>
class NamedEvents {
 public:
  struct Entry : Use {
    std::uint64_t id;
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
    Entry* entry = by_name_.get(name.hash());
    return entry != nullptr && name.is(entry->name) ? entry : nullptr;
  }

  Entry* add(const WeakBus& bus, EventType& type, const char* chosen_name) {
    if (Entry* known = find(identify(type))) return known;
    std::unique_ptr<Entry> entry(new Entry());
    entry->id = identify(type);
    entry->type_name = name_of(type);
    entry->name = wire_name_of(type, chosen_name);
    const Text name = text_of(entry->name);
    if (!is_wire_name(name)) {
      bus.report(entry->type_name + " cannot travel under the name " + quote(name) +
                 ". Name it with EVENTSYS_WIRE_NAME: " + wire_name_rule() + ".");
      return nullptr;
    }
    if (const Entry* other = by_name_.get(name.hash())) {
      bus.report(other->type_name + " and " + entry->type_name + " both travel under the name " +
                 entry->name + ". Rename one with EVENTSYS_WIRE_NAME.");
      return nullptr;
    }
    by_id_.reserve(entries_.size() + 1);
    by_name_.reserve(entries_.size() + 1);
    entries_.push_back(std::move(entry));
    by_id_.insert(identify(type)) = entries_.back().get();
    by_name_.insert(name.hash()) = entries_.back().get();
    return entries_.back().get();
  }

 private:
  std::vector<std::unique_ptr<Entry>> entries_;
  Table<Entry*> by_id_;
  Table<Entry*> by_name_;
};

}  // namespace detail
}  // namespace ev
