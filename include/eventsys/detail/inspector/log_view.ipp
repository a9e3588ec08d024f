// The bodies for log_view.hpp.
#pragma once

#include <cstddef>
#include <string>

#include "fields_text.hpp"
#include "log_view.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void LogView::draw(Log& log) {
  draw_controls(log);
  const bool is_filtered = log.event_filter.is_set() || log.key_filter.is_set();
  log.key_filter.select(labels_, [&] {
    shown_.clear();
    for (std::uint64_t number = log.end(); is_filtered && number-- != log.first();) {
      if (log.passes(log[number])) shown_.push_back(number);
    }
  });
  const Column columns[] = {
      {"Frame", 7, 0}, {"Event", -2, 0}, {"Key", -2, 0}, {"Fields", -6, 0}, {"Handlers", 11, 0}};
  const std::uint64_t end = log.end();  // A label may raise.
  const std::size_t count =
      is_filtered ? shown_.size() : static_cast<std::size_t>(end - log.first());
  ScrollingTable("log", columns, has_selection() ? ImGui::GetContentRegionAvail().y * 0.5F : 0)
      .rows(count, [&](std::size_t at) { draw_row(log[is_filtered ? shown_[at] : end - 1 - at]); });
  if (!has_selection()) return;
  if (log[selected_.number].number == selected_.number &&
      selected_.ending == trace::Ending::unfinished)
    selected_ = log[selected_.number];
  if (ImGui::BeginChild("entry")) draw_selected();
  ImGui::EndChild();
}

EVENTSYS_IMPL const char* LogView::note_for(trace::Ending ending) noexcept {
  return ending == trace::Ending::stopped      ? ", stopped"
         : ending == trace::Ending::threw      ? ", threw"
         : ending == trace::Ending::unfinished ? ", running"
                                               : "";
}

EVENTSYS_IMPL void LogView::draw_controls(Log& log) {
  log.event_filter.draw();
  ImGui::SameLine();
  log.key_filter.draw("filter by key");
  ImGui::SameLine();
  ImGui::Checkbox("Freeze", &log.is_frozen);
  ImGui::SameLine();
  if (ImGui::Button("Clear")) {
    log.clear();
    selected_ = LogEntry();
  }
  ImGui::SameLine();
  text("newest first", faint_colour());
}

EVENTSYS_IMPL void LogView::draw_row(const LogEntry& entry) {
  const std::string key = labels_.text(entry.step().event->id, entry.step().key);
  if (selectable_row(signed_decimal(entry.frame), entry.number == selected_.number, faint_colour()))
    selected_ = entry;
  cell(entry.name());
  cell(key);
  fields_cell(entry.fields);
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
    const std::string label = labels_.label(link->step.event->id, link->step.key);
    wrapped(trace::sentence(link->step, link->call.get(), trace::Paths::left_out, label),
            plain_colour());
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
