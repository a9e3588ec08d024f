// The bodies for catalog.hpp.
#pragma once

#include "../../catalog.hpp"

namespace ev {

EVENTSYS_IMPL Catalog::Catalog(Bus& bus) : state_(new detail::CatalogState(bus)) {}

EVENTSYS_IMPL std::vector<ExposedEvent> Catalog::events() const {
  std::vector<ExposedEvent> all;
  for (const Entry& entry : state_->entries()) {
    if (entry->is_exposed()) all.push_back(ExposedEvent{entry->name, entry->id, entry->fields()});
  }
  return all;
}

EVENTSYS_IMPL Value Catalog::read(const RaiseInfo& raise) const {
  detail::Snapshot fields;
  if (detail::CatalogEntry* const entry = state_->find(raise.event.id)) {
    entry->read(raise.payload, fields, detail::whole_snapshot);
  }
  return fields.value();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool Catalog::raise(const std::string& name, const Value& fields,
                                                    EventKey key) {
  return raise_from({EVENTSYS_RETURN_ADDRESS(), ""}, name, fields, key, nullptr);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool Catalog::raise(const std::string& name, const Value& fields,
                                                    EventKey key, Value& result) {
  return raise_from({EVENTSYS_RETURN_ADDRESS(), ""}, name, fields, key, &result);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void Catalog::post(const std::string& name, const Value& fields,
                                                   EventKey key) {
  const State state = state_;
  Entry entry;
  if (report(state, state->look_up(name, entry))) return;
  report(state, state->post(*entry, fields, key, {EVENTSYS_RETURN_ADDRESS(), ""}));
}

EVENTSYS_IMPL bool Catalog::raise_from(const detail::Caller& caller, const std::string& name,
                                       const Value& fields, EventKey key, Value* result) {
  const State state = state_;
  Entry entry;
  if (report(state, state->look_up(name, entry))) return false;
  bool stopped = false;
  detail::Snapshot written;
  report(state, state->raise(*entry, fields, key, caller, stopped,
                             result != nullptr ? &written : nullptr));
  if (result != nullptr && !written.empty()) *result = written.value();
  return stopped;
}

}  // namespace ev
