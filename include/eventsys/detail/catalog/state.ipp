// The bodies for state.hpp.
#pragma once

#include <algorithm>

#include "../extension/named_caller.hpp"
#include "../fields/wire_name.hpp"
#include "state.hpp"
#include "wording.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL CatalogState::CatalogState(Bus& of) : bus(of) {}

EVENTSYS_IMPL std::vector<Shared<CatalogEntry>> CatalogState::entries() const {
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

EVENTSYS_IMPL std::string CatalogState::expose(const ErasedEvent& event, const char* chosen_name,
                                               Connection& undo) {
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
  if (!is_open()) return "";
  undo =
      add_source(entry_for(name, identify(*event.type)), {event, {}, {}, event.type}, *event.type);
  return "";
}

EVENTSYS_IMPL std::string CatalogState::declare(const std::string& name, Names fields,
                                                const void* origin, Connection& undo,
                                                const std::string& script) {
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
  const auto is_own = [&](const EntrySource* source) {
    return !script.empty() && source->script == script;
  };
  if (other != nullptr && other->declared_fields() != fields &&
      !std::all_of(other->sources().begin(), other->sources().end(), is_own)) {
    return name + " is declared already, with other fields.";
  }
  if (!is_open()) return "";
  const Shared<CatalogEntry> entry = entry_for(name, CatalogEntry::declared_id(name));
  entry->declare();
  undo = add_source(entry, {ErasedEvent(), std::move(fields), script, origin}, entry->type());
  return "";
}

EVENTSYS_IMPL std::string CatalogState::look_up(const std::string& name,
                                                Shared<CatalogEntry>& entry) const {
  entry = Shared<CatalogEntry>::again(find(name));
  if (entry.get() != nullptr) return "";
  if (!bus.is_open()) return "the bus of " + show_name(text_of(name)) + " was destroyed.";
  Nearest nearest(name);
  for (const Shared<CatalogEntry>& each : entries()) nearest.consider(each->name);
  return nearest.error("no event is exposed as");
}

EVENTSYS_IMPL std::string CatalogState::raise(CatalogEntry& entry, const Value& fields,
                                              EventKey key, const Caller& caller, bool& stopped,
                                              Snapshot* result) const {
  return entry.make(fields, [&](const void* payload) {
    if (!bus.is_open() || !entry.is_exposed()) return;  // A constructor may have seen to that.
    Core& core = *bus.core();
    EVENTSYS_CHECK_THREAD(core, );
    const Hold hold(core);
    const NamedCaller named(core, caller.name);
    stopped = deliver_by_type(core, entry.type(), key, payload, {Route::direct, 0, caller.address});
    if (result != nullptr && entry.is_exposed() && entry.is_writable())
      entry.read(payload, *result, whole_snapshot);
  });
}

EVENTSYS_IMPL std::string CatalogState::post(CatalogEntry& entry, const Value& fields, EventKey key,
                                             const Caller& caller) const {
  return entry.make_to_store(fields, "posted", [&](const EventBuilder& event) {
    if (!bus.is_open()) return;
    Core& core = *bus.core();
    EVENTSYS_CHECK_THREAD(core, );
    const Hold hold(core);
    const NamedCaller named(core, caller.name);
    post_checked(core, event, key, caller.address);
  });
}

EVENTSYS_IMPL void CatalogState::read_briefly(const RaiseInfo& raise, BriefFields& into) const {
  CatalogEntry* const entry = find(raise.event.id);
  if (into.entry.get() != entry) into.entry = Shared<CatalogEntry>::again(entry);
  if (entry != nullptr) entry->read(raise.payload, into.snapshot, brief_snapshot);
}

EVENTSYS_IMPL void CatalogState::close() noexcept {
  is_closed_ = true;
  exposures_.disconnect_all();
  by_id_.for_each([](const Shared<CatalogEntry>& entry) {
    entry->timers.disconnect_all();
    entry->by_name.disconnect_all();
  });
}

EVENTSYS_IMPL CatalogState::Exposure::Exposure(CatalogState& state, Shared<CatalogEntry> entry,
                                               Description description, Channel& channel,
                                               EntrySource*& made)
    : state_(Shared<CatalogState>::again(&state)),
      entry_(std::move(entry)),
      source_(std::move(description)),
      channel_(channel) {
  origin = source_.module;
  made = &source_;
  entry_->add_source(source_);
  pin(channel_);
  ++state.version_;
}

EVENTSYS_IMPL CatalogState::Exposure::~Exposure() {
  unpin(channel_);
  ++state_->version_;
  entry_->remove_source(source_);
}

EVENTSYS_IMPL Shared<CatalogEntry> CatalogState::entry_for(const std::string& name,
                                                           std::uint64_t id) {
  const std::uint64_t hash = text_of(name).hash();
  Shared<CatalogEntry>* known = by_id_.find(id);
  if (known == nullptr) known = &by_id_.add(id, Shared<CatalogEntry>(new CatalogEntry(name, id)));
  // A plugin may come back with another wire name.
  if ((*known)->name != name) *known = Shared<CatalogEntry>(new CatalogEntry(name, id));
  Shared<CatalogEntry>* const named = by_name_.find(hash);
  return (named != nullptr ? *named : by_name_.add(hash)) = *known;
}

EVENTSYS_IMPL Connection CatalogState::add_source(const Shared<CatalogEntry>& entry,
                                                  Description description, EventType& type) {
  EVENTSYS_CHECK_THREAD(*bus.core(), Connection());
  Channel* const channel = open_channel(*bus.core(), type);
  if (channel == nullptr) return Connection();
  const bool repeats = merge_abandoned(*entry, description.module);
  EntrySource* source = nullptr;
  Connection undo =
      attach_new<Exposure>(*bus.core(), *this, entry, std::move(description), *channel, source);
  exposures_.own(undo);
  source->undo = undo;
  if (!repeats) return undo;
  ScopedConnection unless_counted(undo);
  Connection counted = source->callers_undo.open(undo);
  unless_counted.release();
  return counted;
}

EVENTSYS_IMPL bool CatalogState::merge_abandoned(const CatalogEntry& entry, const void* module) {
  bool has_any = false;
  bool has_abandoned = false;
  std::vector<Connection> needless;
  for (const EntrySource* source : entry.sources()) {
    if (source->module != module) continue;
    has_any = true;
    if (!source->callers_undo.is_abandoned()) continue;
    if (has_abandoned) needless.push_back(source->undo);
    has_abandoned = true;
  }
  for (const Connection& each : needless) each.disconnect();
  return has_any;
}

}  // namespace detail
}  // namespace ev
