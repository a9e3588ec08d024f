// The bodies for form.hpp.
#pragma once

#include <algorithm>
#include <utility>

#include "../trace/text.hpp"
#include "form.hpp"
#include "typing.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL Input::Input(const FieldInfo& field, const Value& initial) : field_(&field) {
  const std::vector<Value>& items = initial.items();
  if (initial.kind() == Value::Kind::boolean) is_set_ = initial.as_bool();
  if (initial.kind() == Value::Kind::text) typed_ = initial.as_text();
  if (field.kind == FieldKind::integer || field.kind == FieldKind::real)
    typed_ = initial.to_string();
  if (field.fields.empty()) return;
  if (field.kind == FieldKind::optional) {
    is_set_ = initial.kind() != Value::Kind::none;
    parts_.emplace_back(field.fields[0], is_set_ ? initial : field.fields[0].initial);
  } else if (field.kind == FieldKind::variant) {
    choice_ = items.size() == 2 ? static_cast<std::size_t>(items[0].as_uint()) : 0;
    parts_.emplace_back(field.fields[choice_],
                        items.size() == 2 ? items[1] : field.fields[0].initial);
  } else {
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (field.kind == FieldKind::map) {
        const bool is_pair = initial.kind() == Value::Kind::list;
        add_part(is_pair ? items[at][0] : initial.keys()[at]);
        add_part(is_pair ? items[at][1] : items[at]);
      } else {
        add_part(items[at]);
      }
    }
  }
}

EVENTSYS_IMPL Value Input::value() const {
  switch (field_->kind) {
    case FieldKind::boolean:
      return is_set_;
    case FieldKind::integer:
    case FieldKind::real:
      return typed_number(typed_);
    case FieldKind::text:
      return typed_;
    case FieldKind::any:
      if (typed_ == "true" || typed_ == "false") return typed_ == "true";
      return typed_.empty() ? Value() : typed_number(typed_);
    case FieldKind::optional:
      return is_set_ ? parts_[0].value() : Value();
    case FieldKind::variant:
      return Value::list({choice_, parts_[0].value()});
    default:
      return value_of_parts();
  }
}

EVENTSYS_IMPL void Input::draw(const std::string& label) {
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  text(label);
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  text(trace::printable(field_->type), faint_colour());
  ImGui::TableNextColumn();
  draw_widget();
  if (field_->kind == FieldKind::optional && !is_set_) return;
  draw_parts(label);
}

EVENTSYS_IMPL void Input::draw_parts(const std::string& label) {
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    const std::string& name = parts_[at].field_->name;
    const bool is_map = field_->kind == FieldKind::map;
    const bool is_wrapped =
        field_->kind == FieldKind::optional || field_->kind == FieldKind::variant;
    ImGui::PushID(static_cast<int>(at));
    parts_[at].draw(!name.empty() ? label + (label.empty() ? "" : ".") + trace::printable(name)
                    : is_wrapped  ? label
                    : is_map
                        ? label + "[" + decimal(at / 2 + 1) + (at % 2 == 0 ? "] key" : "] value")
                        : label + "[" + decimal(at + 1) + "]");
    ImGui::PopID();
  }
}

EVENTSYS_IMPL const FieldInfo& Input::next_part() const {
  return field_->fields[parts_.size() % field_->fields.size()];
}

EVENTSYS_IMPL void Input::add_part(const Value& initial) {
  parts_.emplace_back(next_part(), initial);
}

EVENTSYS_IMPL Value Input::value_of_parts() const {
  std::vector<std::pair<Value, Value>> entries;
  std::vector<Value> items;
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    Value part = parts_[at].value();
    if (field_->kind == FieldKind::structure) {
      entries.emplace_back(parts_[at].field_->name, std::move(part));
    } else if (field_->kind != FieldKind::map) {
      items.push_back(std::move(part));
    } else if (field_->initial.kind() == Value::Kind::map) {
      entries.emplace_back(std::move(part), parts_[++at].value());
    } else {
      items.push_back(Value::list({std::move(part), parts_[++at].value()}));
    }
  }
  return entries.empty() ? Value::list(std::move(items)) : Value::map(std::move(entries));
}

EVENTSYS_IMPL void Input::draw_widget() {
  const FieldKind kind = field_->kind;
  if (kind == FieldKind::boolean || kind == FieldKind::optional) {
    ImGui::Checkbox("##set", &is_set_);
  } else if (kind <= FieldKind::text || kind == FieldKind::any) {
    const bool is_number = kind == FieldKind::integer || kind == FieldKind::real;
    ImGui::SetNextItemWidth(-1);
    input_text("##typed", kind == FieldKind::any ? "a number, true, false or text" : "", typed_,
               is_number ? ImGuiInputTextFlags_AutoSelectAll : 0);
  } else if (kind == FieldKind::list || kind == FieldKind::map) {
    const std::size_t each = field_->fields.size();
    const bool adds = ImGui::Button("Add");
    ImGui::SameLine();
    const bool removes = ImGui::Button("Remove") && !parts_.empty();
    for (std::size_t part = 0; part < each; ++part) {
      if (adds) add_part(next_part().initial);
      if (removes) parts_.pop_back();
    }
  } else if (kind == FieldKind::variant && ImGui::Button("Next type")) {
    choice_ = (choice_ + 1) % field_->fields.size();
    parts_[0] = Input(field_->fields[choice_], field_->fields[choice_].initial);
  }
}

EVENTSYS_IMPL void RaiseForm::draw(CatalogEntry* entry, std::uint64_t catalog_version,
                                   KeyLabels& labels) {
  if (entry == nullptr)
    return wrapped("Expose this event in the catalog to raise it from here.", faint_colour());
  if (entry != entry_.get() || catalog_version != version_) show(*entry, catalog_version);
  // Dear ImGui keeps the text of an input by its ID, and would write that to another event's.
  ImGui::PushID(decimal(entry_->id).c_str());
  ImGui::PushID(generation_);
  const auto pop = finally([] { ImGui::PopID(), ImGui::PopID(); });
  draw_controls(labels);
  const Column columns[] = {{"Field", -1, 0}, {"Type", -1, 0}, {"Value", -2, 0}};
  const ScrollingTable table("fields", columns, 0);
  if (table.is_shown()) inputs_[0].draw_parts("");
}

EVENTSYS_IMPL void RaiseForm::draw_controls(KeyLabels& labels) {
  if (ImGui::Button("Raise")) request_ = Request::raise;
  ImGui::SameLine();
  if (ImGui::Button("Post")) request_ = Request::post;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(12 * ImGui::GetFontSize());
  input_text("##key", "at no key", key_);
  EventKey key;
  typed_key(key_, key);
  const std::string label = labels.label(entry_->id, key);
  ImGui::SameLine();
  text(trace::printable(entry_->name) + (label.empty() ? "" : " at " + label), faint_colour());
  if (!outcome_.empty()) wrapped(outcome_, is_refused_ ? warning_colour() : faint_colour());
}

EVENTSYS_IMPL void RaiseForm::submit(const CatalogState& catalog) {
  const Request request = request_;
  request_ = Request::none;
  if (request == Request::none || !entry_->is_exposed()) return;
  const Shared<CatalogEntry> entry = entry_;
  const Value fields = inputs_[0].value();
  const Caller caller = {nullptr, "the inspector"};
  EventKey key;
  bool stopped = false;
  outcome_.clear();
  const std::string mistake = !typed_key(key_, key) ? "The key must be an integer."
                              : request == Request::post
                                  ? catalog.post(*entry, fields, key, caller)
                                  : catalog.raise(*entry, fields, key, caller, stopped, nullptr);
  is_refused_ = !mistake.empty();
  outcome_ = is_refused_                ? trace::printable(mistake)
             : request == Request::post ? "Posted."
             : stopped                  ? "Raised, and a listener stopped it."
                                        : "Raised.";
}

EVENTSYS_IMPL bool RaiseForm::are_alike(const FieldInfo& a, const FieldInfo& b) {
  return a.name == b.name && a.type == b.type && a.fields.size() == b.fields.size() &&
         std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), are_alike);
}

EVENTSYS_IMPL void RaiseForm::show(CatalogEntry& entry, std::uint64_t catalog_version) {
  FieldInfo event = {"", "", FieldKind::tuple, false, Value(), entry.fields()};
  version_ = catalog_version;
  // What was typed stays when the catalog changes elsewhere.
  if (&entry == entry_.get() && are_alike(event, event_)) return;
  std::vector<Value> initial;
  initial.reserve(event.fields.size());
  for (const FieldInfo& field : event.fields) initial.push_back(field.initial);
  if (!event.fields.empty() && !event.fields[0].name.empty()) event.kind = FieldKind::structure;
  entry_ = Shared<CatalogEntry>();
  ++generation_;
  inputs_.clear();
  outcome_.clear();
  event_ = std::move(event);
  inputs_.emplace_back(event_, Value::list(std::move(initial)));
  entry_ = Shared<CatalogEntry>::again(&entry);
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
