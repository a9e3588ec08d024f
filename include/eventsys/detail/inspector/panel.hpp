// The state behind an Inspector: it watches the bus, and lays out the window.
#pragma once

#include <cstddef>

#include "events.hpp"
#include "form.hpp"
#include "listeners.hpp"
#include "log_view.hpp"
#include "pending_table.hpp"

namespace ev {
namespace detail {
namespace inspector {

class Panel final : Observer, NonCopyable {
 public:
  explicit Panel(Shared<CatalogState> catalog);
  void draw(const char* title, bool* open);

  KeyLabels labels;
  std::size_t holders = 1;

 private:
  /// Dear ImGui's count goes on while the panel is not drawn.
  static int frame();

  bool is_working() const noexcept {
    return catalog_->bus.is_open() && watching_.connected() && collector_.is_running();
  }

  void draw_contents();
  void draw_events();
  void draw_form(std::uint64_t event);

  EventRow& count_listener(const SubscriptionInfo& listener);

  /// A panel with holes would mislead, so it stops if memory runs out.
  template <class Action>
  void or_stop(const Action& action) noexcept {
    if (!collector_.is_running() || !completes(action)) watching_.disconnect();
  }

  void on_subscribe(const SubscriptionInfo& subscription) noexcept override;
  void on_unsubscribe(const SubscriptionInfo& subscription) noexcept override;
  void on_raise_begin(const RaiseInfo& raise) noexcept override;
  void on_handler_begin(const SubscriptionInfo& subscription) noexcept override;
  void on_handler_end(Outcome) noexcept override;
  void on_raise_end(const RaiseInfo&, Outcome) noexcept override;

  const Shared<CatalogState> catalog_;
  trace::Collector collector_;
  Log log_;
  LogView log_view_;
  EventTable events_;
  Roster roster_;  // Of the selected event.
  ListenerTimes times_;
  ListenerTable listeners_;
  OwningTable<RaiseForm> forms_;  // By event.
  RaiseForm* last_form_ = nullptr;
  PendingTable posts_;
  PendingTable timers_;
  bool is_drawing_ = false;
  int last_frame_ = frame();
  ScopedConnection watching_;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "panel.ipp"
#endif
