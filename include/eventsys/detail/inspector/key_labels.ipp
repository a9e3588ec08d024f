// The bodies for key_labels.hpp.
#pragma once

#include <algorithm>
#include <utility>

#include "../trace/text.hpp"
#include "key_labels.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void KeyLabels::set(std::uint64_t event, KeyKind kind, Function function) {
  const auto old = std::find_if(
      labellers_.begin(), labellers_.end(),
      [=](const Shared<Labeller>& each) { return each->event == event && each->kind == kind; });
  Shared<Labeller> replaced;  // Destroyed last, since that runs users' code.
  if (old != labellers_.end()) {
    replaced = *old;
    labellers_.erase(old);
  }
  if (!function) return;
  const Shared<Labeller> added(new Labeller{event, kind, std::move(function), 1});
  labellers_.push_back(added);
}

EVENTSYS_IMPL void KeyLabels::note_listener(const SubscriptionInfo& listener) {
  const KeyKind kind = kind_of(listener.key);
  if (kind == KeyKind::no_key || kind == KeyKind::unknown) return;
  KeyKind& known = listeners_kinds_.insert(listener.event.id);
  known = known == KeyKind::no_key || known == kind ? kind : KeyKind::unknown;
}

EVENTSYS_IMPL std::string KeyLabels::label(std::uint64_t event, EventKey key) {
  if (!key.has_value()) return "";
  const auto labeller = Shared<Labeller>::again(find(event, kind_of(key)));
  if (labeller.get() == nullptr) return "";
  ++calls_;
  std::string given;
  // An exception must not leave Dear ImGui in the middle of a window.
  if (!completes([&] { given = labeller->function(key); })) return "(its label threw)";
  const std::size_t most_bytes = 256;
  return trace::printable(given.substr(0, most_bytes)) + (given.size() > most_bytes ? "..." : "");
}

EVENTSYS_IMPL std::string KeyLabels::text(std::uint64_t event, EventKey key) {
  if (!key.has_value()) return "";
  const std::string name = label(event, key);
  return trace::key_text(key) + (name.empty() ? "" : " ") + name;
}

EVENTSYS_IMPL KeyLabels::Labeller* KeyLabels::find(std::uint64_t event,
                                                   KeyKind kind) const noexcept {
  if (kind == KeyKind::unknown && listeners_kinds_.find(event) != nullptr)
    kind = listeners_kinds_.get(event);
  Labeller* general = nullptr;
  for (const Shared<Labeller>& each : labellers_) {
    if (each->event == event && (each->kind == kind || kind == KeyKind::unknown)) return each.get();
    if (each->event == every_event && each->kind == kind) general = each.get();
  }
  return general;
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
