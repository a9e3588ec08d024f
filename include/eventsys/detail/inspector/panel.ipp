// The bodies for panel.hpp.
#pragma once

#include <utility>

#include "panel.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL Panel::Panel(Shared<CatalogState> catalog)
    : catalog_(std::move(catalog)),
      collector_(catalog_->bus),
      log_(*catalog_, collector_),
      log_view_(labels),
      listeners_(catalog_->bus, collector_.totals(), times_, labels),
      posts_(Route::queue, *catalog_, labels),
      timers_(Route::timer, *catalog_, labels) {
  if (!catalog_->bus.is_open()) return;
  Core& core = *catalog_->bus.core();
  collector_.start(1);  // The log reads each slice as it is added.
  for (const Channel* channel : channels_of(core)) {
    for_each_listener(core, *channel, [this](const ListenerInfo& each) { count_listener(each); });
  }
  watching_ = observe(core, *this, Interest::handlers);
}

EVENTSYS_IMPL void Panel::draw(const char* title, bool* open) {
  if (is_drawing_) return;  // A label has led here.
  const int frames = frame() >= last_frame_ ? frame() - last_frame_ : 1;
  last_frame_ = frame();
  if (is_working()) events_.update(*catalog_->bus.core(), *catalog_, collector_.totals(), frames);
  {
    ImGui::SetNextWindowSize(ImVec2(60 * ImGui::GetFontSize(), 42 * ImGui::GetFontSize()),
                             ImGuiCond_FirstUseEver);
    const bool is_shown = ImGui::Begin(title, open);
    is_drawing_ = true;
    const auto end = finally([this] {
      is_drawing_ = false;
      ImGui::End();
    });
    if (is_shown) draw_contents();
  }
  if (last_form_ != nullptr) last_form_->submit(*catalog_);
}

EVENTSYS_IMPL int Panel::frame() {
  return ImGui::GetCurrentContext() != nullptr ? ImGui::GetFrameCount() : 0;
}

EVENTSYS_IMPL void Panel::draw_contents() {
  if (!is_working()) {
    return wrapped(catalog_->bus.is_open() ? "The inspector stopped, because memory ran out."
                                           : "The bus was destroyed.",
                   warning_colour());
  }
  if (!ImGui::BeginTabBar("views")) return;
  if (ImGui::BeginTabItem("Events")) {
    draw_events();
    ImGui::EndTabItem();
  }
  if (ImGui::BeginTabItem("Log")) {
    if (log_view_.has_selection()) collector_.look_up_names(false);
    log_view_.draw(log_);
    ImGui::EndTabItem();
  }
  if (ImGui::BeginTabItem("Posts")) {
    posts_.draw();
    ImGui::EndTabItem();
  }
  if (ImGui::BeginTabItem("Timers")) {
    timers_.draw();
    ImGui::EndTabItem();
  }
  ImGui::EndTabBar();
}

EVENTSYS_IMPL void Panel::draw_events() {
  Core& core = *catalog_->bus.core();
  const bool was_selected = events_.selected() != nullptr;
  if (events_.draw(*catalog_, was_selected ? ImGui::GetContentRegionAvail().y * 0.55F : 0)) {
    roster_.clear();
    if (events_.selected()->channel != nullptr) roster_.add_all(core, *events_.selected()->channel);
  }
  if (!was_selected || !ImGui::BeginTabBar("event")) return;
  if (ImGui::BeginTabItem("Listeners")) {
    collector_.look_up_names(false);
    listeners_.draw(*events_.selected(), roster_);
    ImGui::EndTabItem();
  }
  if (ImGui::BeginTabItem("Raise or post")) {
    draw_form(events_.selected()->id);
    ImGui::EndTabItem();
  }
  ImGui::EndTabBar();
}

EVENTSYS_IMPL void Panel::draw_form(std::uint64_t event) {
  last_form_ = forms_.find(event);
  if (last_form_ == nullptr) last_form_ = &forms_.add(event);
  last_form_->draw(catalog_->find(event), catalog_->version(), labels);
}

EVENTSYS_IMPL EventRow& Panel::count_listener(const SubscriptionInfo& listener) {
  labels.note_listener(listener);
  EventRow& row = events_.row_of(listener.event);
  ++row.listeners;
  return row;
}

EVENTSYS_IMPL void Panel::on_subscribe(const SubscriptionInfo& subscription) noexcept {
  or_stop([&] {
    const EventRow& row = count_listener(subscription);
    if (&row == events_.selected()) roster_.add(Roster::Row(listener_of(subscription)));
  });
}

EVENTSYS_IMPL void Panel::on_unsubscribe(const SubscriptionInfo& subscription) noexcept {
  or_stop([&] {
    EventRow& row = events_.row_of(subscription.event);
    --row.listeners;
    if (&row == events_.selected()) roster_.remove(Roster::Row(listener_of(subscription)));
  });
}

EVENTSYS_IMPL void Panel::on_raise_begin(const RaiseInfo& raise) noexcept {
  or_stop([&] { log_.on_raise_begin(raise, frame()); });
}

EVENTSYS_IMPL void Panel::on_handler_begin(const SubscriptionInfo& subscription) noexcept {
  or_stop([&] { times_.begin(listener_of(subscription), collector_.depth()); });
}

EVENTSYS_IMPL void Panel::on_handler_end(Outcome) noexcept {
  or_stop([this] {
    times_.end(collector_.ring().newest(), collector_.depth());
    log_.on_handler_end();
  });
}

EVENTSYS_IMPL void Panel::on_raise_end(const RaiseInfo&, Outcome) noexcept {
  or_stop([this] { log_.on_raise_end(); });
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev
