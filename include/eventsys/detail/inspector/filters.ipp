// The bodies for filters.hpp.
#pragma once

#include "filters.hpp"
#include "typing.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL bool TextFilter::draw(const char* hint, const char* help) {
  ImGui::PushID(hint);
  ImGui::SetNextItemWidth(11 * ImGui::GetFontSize());
  // ImGuiTextFilter::Draw does this, but shows no hint.
  const bool is_changed =
      ImGui::InputTextWithHint("##filter", hint, filter_.InputBuf, sizeof filter_.InputBuf);
  if (is_changed) filter_.Build();
  if (ImGui::IsItemHovered() && !ImGui::IsItemActive()) tooltip(help);
  ImGui::PopID();
  return is_changed;
}

EVENTSYS_IMPL void EventFilter::draw() {
  if (text_.draw("filter by name")) verdicts_.clear();
}

EVENTSYS_IMPL bool EventFilter::passes(const EventInfo& event, const CatalogState& catalog) {
  if (!is_set()) return true;
  if (catalog_version_ != catalog.version()) verdicts_.clear();
  catalog_version_ = catalog.version();
  if (const bool* known = verdicts_.find(event.id)) return *known;
  const CatalogEntry* const entry = catalog.find(event.id);
  // As one text, so that a term which hides either name hides the event.
  const bool verdict = text_.passes(event.name + (entry != nullptr ? "\n" + entry->name : ""));
  return verdicts_.insert(event.id) = verdict;
}

EVENTSYS_IMPL void KeyOrLabelFilter::draw(const char* hint) {
  if (!text_.draw(hint, "A key's number, or labels: a,b shows both; -a hides a")) return;
  typed_key(text_.typed(), number_);
  questions_.clear();
  for (Table<bool>& each : verdicts_) each.clear();
}

EVENTSYS_IMPL bool KeyOrLabelFilter::passes(std::uint64_t event, EventKey key) {
  if (!is_set()) return true;
  if (number_.has_value() || !key.has_value()) return may_pass(key);
  const Question question = {event, key};
  if (const bool* known = verdicts_[round_].find(question.id())) return *known;
  const bool before = verdicts_[1 - round_].get(question.id());
  if (questions_.size() < most_per_frame) {
    questions_.push_back(question);
    verdicts_[round_].insert(question.id()) = before;
  }
  return before;
}

EVENTSYS_IMPL bool KeyOrLabelFilter::ask(KeyLabels& labels) {
  const std::size_t count = questions_.size();
  for (const Question& question : questions_) {
    const bool verdict = text_.passes(labels.text(question.event, question.key));
    verdicts_[round_].insert(question.id()) = verdict;
  }
  questions_.clear();
  if (++frames_in_round_ >= frames_per_round &&
      (count < most_per_frame || verdicts_[round_].size() > most_verdicts)) {
    frames_in_round_ = 0;
    round_ = 1 - round_;
    verdicts_[round_].erase_all();
  }
  return count != 0;
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
