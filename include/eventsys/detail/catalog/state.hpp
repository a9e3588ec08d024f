// What a Catalog shares with the hosts, inspectors and tracers that use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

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

  explicit CatalogState(Bus& of);

  /// Null unless the event is exposed.
  CatalogEntry* find(std::uint64_t id) const noexcept { return if_exposed(by_id_.find(id)); }
  CatalogEntry* find(const std::string& name) const noexcept {
    CatalogEntry* const entry = if_exposed(by_name_.find(text_of(name).hash()));
    return entry != nullptr && entry->name == name ? entry : nullptr;
  }

  /// By name.
  std::vector<Shared<CatalogEntry>> entries() const;

  /// Changes whenever `entries` may have.
  std::uint64_t version() const noexcept { return version_; }

  std::string expose(const ErasedEvent& event, const char* chosen_name, Connection& undo);

  /// `origin` is an address in the caller's module. A `script` may give other fields than an
  /// earlier run of its file did, unless somebody else has declared those too.
  std::string declare(const std::string& name, Names fields, const void* origin, Connection& undo,
                      const std::string& script = std::string());

  /// Sets `entry`.
  std::string look_up(const std::string& name, Shared<CatalogEntry>& entry) const;

  /// `result` gets the event as the handlers left it, if it is writable.
  std::string raise(CatalogEntry& entry, const Value& fields, EventKey key, const Caller& caller,
                    bool& stopped, Snapshot* result) const;

  std::string post(CatalogEntry& entry, const Value& fields, EventKey key,
                   const Caller& caller) const;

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

  void read_briefly(const RaiseInfo& raise, BriefFields& into) const;

  /// Undoes all, when the Catalog ends.
  void close() noexcept;

  const WeakBus bus;
  std::size_t holders = 1;

 private:
  /// One call of `expose` or `declare`, which lasts as long as its Connection.
  class Exposure : public Attachment {
   public:
    Exposure(CatalogState& state, Shared<CatalogEntry> entry, Description description,
             Channel& channel, EntrySource*& made);
    ~Exposure();

   private:
    const Shared<CatalogState> state_;
    const Shared<CatalogEntry> entry_;
    EntrySource source_;
    Channel& channel_;
  };

  bool is_open() const noexcept { return !is_closed_ && bus.is_open(); }

  static CatalogEntry* if_exposed(const Shared<CatalogEntry>* entry) noexcept {
    return entry != nullptr && (*entry)->is_exposed() ? entry->get() : nullptr;
  }

  /// No other event may be exposed under the name.
  Shared<CatalogEntry> entry_for(const std::string& name, std::uint64_t id);

  Connection add_source(const Shared<CatalogEntry>& entry, Description description,
                        EventType& type);

  /// Of a module's calls that nobody can undo, one does the work of all. Ends the others, and
  /// returns whether the module has made any call.
  static bool merge_abandoned(const CatalogEntry& entry, const void* module);

  OwningTable<Shared<CatalogEntry>> by_id_;
  OwningTable<Shared<CatalogEntry>> by_name_;  // By its hash.
  Listener exposures_;
  std::uint64_t version_ = 0;
  bool is_closed_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "state.ipp"
#endif
