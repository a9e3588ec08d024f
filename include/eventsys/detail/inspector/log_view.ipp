// The bodies for log_view.hpp.
#pragma once

#include <cstddef>

#include "log_view.hpp"
#include "typing.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void LogView::draw(Log& log) {
  draw_controls(log);
  const bool is_filtered = log.filter.is_set();
  shown_.clear();
  for (std::uint64_t number = log.end(); is_filtered && number-- != log.first();) {
    if (log.passes(log[number])) shown_.push_back(number);
  }
  const Column columns[] = {
      {"Frame", 7, 0}, {"Event", -1, 0}, {"Key", 7, 0}, {"Fields", -3, 0}, {"Handlers", 11, 0}};
  const std::size_t count =
      is_filtered ? shown_.size() : static_cast<std::size_t>(log.end() - log.first());
  ScrollingTable("log", columns, has_selection() ? ImGui::GetContentRegionAvail().y * 0.5F : 0)
      .rows(count,
            [&](std::size_t at) { draw_row(log[is_filtered ? shown_[at] : log.end() - 1 - at]); });
  if (!has_selection()) return;
  if (log[selected_.number].number == selected_.number &&
      selected_.ending == trace::Ending::unfinished)
    selected_ = log[selected_.number];
  if (ImGui::BeginChild("entry")) draw_selected();
  ImGui::EndChild();
}

EVENTSYS_IMPL std::string LogView::fields_text(const BriefFields& fields) {
  if (fields.entry.get() == nullptr) return "";
  const std::string all = fields.snapshot.value().to_string();
  return all.substr(1, all.size() - 2) + (fields.snapshot.is_cut() ? " ..." : "");
}

EVENTSYS_IMPL const char* LogView::note_for(trace::Ending ending) noexcept {
  return ending == trace::Ending::stopped      ? ", stopped"
         : ending == trace::Ending::threw      ? ", threw"
         : ending == trace::Ending::unfinished ? ", running"
                                               : "";
}

EVENTSYS_IMPL void LogView::draw_controls(Log& log) {
  ImGui::SetNextItemWidth(14 * ImGui::GetFontSize());
  bool is_changed = input_text("##name", "filter by name", name_);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(9 * ImGui::GetFontSize());
  is_changed = input_text("##key", "filter by key", key_) || is_changed;
  if (is_changed) {
    EventKey key;
    is_key_valid_ = typed_key(key_, key);
    log.filter.set(name_, key);
  }
  ImGui::SameLine();
  ImGui::Checkbox("Freeze", &log.is_frozen);
  ImGui::SameLine();
  if (ImGui::Button("Clear")) {
    log.clear();
    selected_ = LogEntry();
  }
  ImGui::SameLine();
  is_key_valid_ ? text("newest first", faint_colour())
                : text("The key must be an integer.", warning_colour());
}

EVENTSYS_IMPL void LogView::draw_row(const LogEntry& entry) {
  if (selectable_row(signed_decimal(entry.frame), entry.number == selected_.number, faint_colour()))
    selected_ = entry;
  cell(entry.name());
  cell(entry.step().key.has_value() ? trace::key_text(entry.step().key) : "");
  entry.fields.entry.get() != nullptr ? cell(fields_text(entry.fields))
                                      : cell("not exposed", faint_colour());
  if (entry.ending == trace::Ending::unheard) return cell("unheard", warning_colour());
  cell(decimal(entry.call_count) + note_for(entry.ending));
}

EVENTSYS_IMPL void LogView::draw_selected() const {
  const std::string fields = fields_text(selected_.fields);
  wrapped(selected_.name() + " in frame " + signed_decimal(selected_.frame) +
              (fields.empty() ? "" : ": " + fields),
          plain_colour());
  ImGui::Spacing();
  text("Because of", faint_colour());
  ImGui::Indent();
  for (const trace::Cause* link = &selected_.cause; link != nullptr; link = link->cause.get()) {
    wrapped(trace::sentence(link->step, link->call.get(), trace::Paths::left_out), plain_colour());
    if (link->left_out != 0)
      text("(" + trace::counted(link->left_out, "step") + " left out)", faint_colour());
  }
  ImGui::Unindent();
  text(selected_.calls.empty() ? "No handler ran" : "Handlers that ran", faint_colour());
  ImGui::Indent();
  for (const HandlerCall& call : selected_.calls) {
    if (&call == &selected_.calls.back() && selected_.call_count > selected_.calls.size()) {
      text("(" + decimal(selected_.call_count - selected_.calls.size()) + " left out)",
           faint_colour());
    }
    wrapped(call.handler->place(trace::Paths::left_out) + call.handler->aside() + ", " +
                trace::thousandths((call.time + 500) / 1000) + " ms" + note_for(call.ending),
            plain_colour());
  }
  ImGui::Unindent();
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
