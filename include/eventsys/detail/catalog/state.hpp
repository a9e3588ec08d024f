// What a Catalog shares with the hosts, inspectors and tracers that use it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../extension/named_caller.hpp"
#include "../extension/owning_table.hpp"
#include "../extension/shared.hpp"
#include "../extension/weak_bus.hpp"
#include "entry.hpp"

namespace ev {
namespace detail {

/// Who raises or posts by name: a return address, or else a NamedCaller's name.
struct Caller {
  const void* address;
  std::string name;
};

/// The start of an event's fields, for a log. It outlives the event's module.
struct BriefFields {
  Shared<CatalogEntry> entry;  // Null if the event was not exposed.
  Snapshot snapshot;
};

/// A call that returns a string returns its caller's mistake, or nothing, and leaves it to the
/// caller to report. Callers hold the state, since handlers may destroy its owners.
class CatalogState : NonCopyable {
 public:
  using Brief = BriefFields;

  explicit CatalogState(Bus& of) : bus(of) {}

  /// Null unless the event is exposed.
  CatalogEntry* find(std::uint64_t id) const noexcept { return if_exposed(by_id_.find(id)); }
  CatalogEntry* find(const std::string& name) const noexcept {
    CatalogEntry* const entry = if_exposed(by_name_.find(text_of(name).hash()));
    return entry != nullptr && entry->name == name ? entry : nullptr;
  }

  /// By name.
  std::vector<Shared<CatalogEntry>> entries() const {
    std::vector<Shared<CatalogEntry>> all;
    by_name_.for_each([&all](const Shared<CatalogEntry>& entry) {
      if (entry->is_exposed()) all.push_back(entry);
    });
    std::sort(all.begin(), all.end(),
              [](const Shared<CatalogEntry>& a, const Shared<CatalogEntry>& b) {
                return a->name < b->name;
              });
    return all;
  }

  /// Changes whenever `entries` may have.
  std::uint64_t version() const noexcept { return version_; }

  std::string expose(const ErasedEvent& event, const char* chosen_name, Connection& undo) {
    const std::string name = wire_name_of(*event.type, chosen_name);
    if (!is_wire_name(text_of(name))) {
      return name_of(*event.type) + " cannot be exposed under the name " + quote(text_of(name)) +
             ". Name it with EVENTSYS_WIRE_NAME: " + wire_name_rule() + ".";
    }
    CatalogEntry* const other = find(name);
    if (other != nullptr && other->id != identify(*event.type)) {
      return name_of(*event.type) + " cannot be exposed: another event has the name " + name +
             ". Rename one with EVENTSYS_WIRE_NAME, or build every module against one declaration.";
    }
    const CatalogEntry* const same = find(identify(*event.type));
    if (same != nullptr && same->name != name) {
      return name_of(*event.type) + " cannot be exposed as " + name + ": it is exposed as " +
             same->name + ". Build every module against one declaration.";
    }
    if (is_open()) undo = add_source(entry_for(name, identify(*event.type)), event, *event.type);
    return "";
  }

  /// `origin` is an address in the caller's module.
  std::string declare(const std::string& name, Names fields, const void* origin, Connection& undo) {
    if (!is_wire_name(text_of(name))) {
      return "an event cannot be declared under the name " + show_name(text_of(name)) + ". Use " +
             wire_name_rule() + ".";
    }
    if (fields.size() > 256) return name + " cannot be declared with more than 256 fields.";
    for (const std::string& field : fields) {
      if (!is_wire_name(text_of(field))) {
        return name + " cannot have a field named " + show_name(text_of(field)) + ". Use " +
               wire_name_rule() + ".";
      }
      if (std::count(fields.begin(), fields.end(), field) != 1)
        return name + " lists the field " + show_name(text_of(field)) + " twice.";
    }
    const CatalogEntry* const other = find(name);
    if (other != nullptr && !other->is_declared())
      return name + " cannot be declared: it is a C++ event.";
    if (other != nullptr && other->declared_fields() != fields)
      return name + " is declared already, with other fields.";
    if (!is_open()) return "";
    const Shared<CatalogEntry> entry = entry_for(name, CatalogEntry::declared_id(name));
    if (other == nullptr) entry->declare(std::move(fields));
    undo = add_source(entry, ErasedEvent(), entry->type(), origin);
    return "";
  }

  /// Sets `entry`.
  std::string look_up(const std::string& name, Shared<CatalogEntry>& entry) const {
    entry = Shared<CatalogEntry>::again(find(name));
    if (entry.get() != nullptr) return "";
    if (!bus.is_open()) return "the bus of " + show_name(text_of(name)) + " was destroyed.";
    Nearest nearest(name);
    for (const Shared<CatalogEntry>& each : entries()) nearest.consider(each->name);
    return nearest.error("no event is exposed as");
  }

  /// `result` gets the event as the handlers left it, if it is writable.
  std::string raise(CatalogEntry& entry, const Value& fields, EventKey key, const Caller& caller,
                    bool& stopped, Snapshot* result) const {
    return entry.make(fields, [&](const void* payload) {
      if (!bus.is_open() || !entry.is_exposed()) return;  // A constructor may have seen to that.
      Core& core = *bus.core();
      EVENTSYS_CHECK_THREAD(core, );
      const Hold hold(core);
      const NamedCaller named(core, caller.name);
      stopped =
          deliver_by_type(core, entry.type(), key, payload, {Route::direct, 0, caller.address});
      if (result != nullptr && entry.is_exposed() && entry.is_writable())
        entry.read(payload, *result, whole_snapshot);
    });
  }

  std::string post(CatalogEntry& entry, const Value& fields, EventKey key,
                   const Caller& caller) const {
    return entry.make_to_store(fields, [&](const EventBuilder& event) {
      if (!bus.is_open()) return;
      Core& core = *bus.core();
      EVENTSYS_CHECK_THREAD(core, );
      const Hold hold(core);
      const NamedCaller named(core, caller.name);
      post_checked(core, event, key, caller.address);
    });
  }

  /// What a handler that is subscribed by name takes. Its address is the payload.
  struct AnyEvent {};

  /// Whether the event's listeners by name may run. They end one by one, and the destructor of one
  /// may raise the event.
  bool serves(const CatalogEntry& entry) const noexcept {
    return !is_closed_ && (entry.is_exposed() || entry.is_declared());
  }

  template <class F>
  Connection subscribe(CatalogEntry& entry, F&& handler, const SubscribeOptions& settings) const {
    if (!bus.is_open()) return Connection();
    Connection connection = Access::make<Connection>(
        connect(*bus.core(), entry.type(),
                callable_request<AnyEvent>(std::forward<F>(handler), KindOf<Bare<F>>(), settings)));
    entry.by_name.own(connection);
    // A handler that caught up may have undone the exposure.
    if (!bus.is_open() || !serves(entry)) connection.disconnect();
    return connection;
  }

  void read_briefly(const RaiseInfo& raise, BriefFields& into) const {
    CatalogEntry* const entry = find(raise.event.id);
    if (into.entry.get() != entry) into.entry = Shared<CatalogEntry>::again(entry);
    if (entry != nullptr) entry->read(raise.payload, into.snapshot, brief_snapshot);
  }

  /// Undoes all, when the Catalog ends.
  void close() noexcept {
    is_closed_ = true;
    exposures_.disconnect_all();
    by_id_.for_each([](const Shared<CatalogEntry>& entry) { entry->by_name.disconnect_all(); });
  }

  const WeakBus bus;
  std::size_t script_depth = 0;  // How many handlers of scripts are running.
  std::size_t holders = 1;

 private:
  /// One call of `expose` or `declare`, which lasts as long as its Connection.
  class Exposure : public Attachment {
   public:
    Exposure(CatalogState& state, Shared<CatalogEntry> entry, const ErasedEvent& event,
             Channel& channel, const void* module)
        : state_(Shared<CatalogState>::again(&state)),
          entry_(std::move(entry)),
          event_(event),
          channel_(channel) {
      origin = module;
      entry_->add_source(event_);
      pin(channel_);
      ++state.version_;
    }
    ~Exposure() {
      unpin(channel_);
      entry_->remove_source(event_);
      ++state_->version_;
      // The listeners of a declared event need nothing of its source, and wait for its return.
      if (!entry_->is_exposed() && !entry_->is_declared()) entry_->by_name.disconnect_all();
    }

   private:
    const Shared<CatalogState> state_;
    const Shared<CatalogEntry> entry_;
    const ErasedEvent event_;
    Channel& channel_;
  };

  bool is_open() const noexcept { return !is_closed_ && bus.is_open(); }

  static CatalogEntry* if_exposed(const Shared<CatalogEntry>* entry) noexcept {
    return entry != nullptr && (*entry)->is_exposed() ? entry->get() : nullptr;
  }

  /// No other event may be exposed under the name.
  Shared<CatalogEntry> entry_for(const std::string& name, std::uint64_t id) {
    const std::uint64_t hash = text_of(name).hash();
    Shared<CatalogEntry>* known = by_id_.find(id);
    if (known == nullptr) known = &by_id_.add(id, Shared<CatalogEntry>(new CatalogEntry(name, id)));
    // A plugin may come back with another wire name.
    if ((*known)->name != name) *known = Shared<CatalogEntry>(new CatalogEntry(name, id));
    Shared<CatalogEntry>* const named = by_name_.find(hash);
    return (named != nullptr ? *named : by_name_.add(hash)) = *known;
  }

  Connection add_source(const Shared<CatalogEntry>& entry, const ErasedEvent& event,
                        EventType& type, const void* origin = nullptr) {
    EVENTSYS_CHECK_THREAD(*bus.core(), Connection());
    Channel* const channel = open_channel(*bus.core(), type);
    if (channel == nullptr) return Connection();
    Connection undo = attach_new<Exposure>(*bus.core(), *this, entry, event, *channel,
                                           origin != nullptr ? origin : &type);
    exposures_.own(undo);
    return undo;
  }

  OwningTable<Shared<CatalogEntry>> by_id_;
  OwningTable<Shared<CatalogEntry>> by_name_;  // By its hash.
  Listener exposures_;
  std::uint64_t version_ = 0;
  bool is_closed_ = false;
};

}  // namespace detail
}  // namespace ev
