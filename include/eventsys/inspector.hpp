// A live view of a bus, as a Dear ImGui window. Needs Dear ImGui 1.86 or later.
//
//   ev::Inspector inspector(catalog);
//   ...
//   ImGui::NewFrame();
//   inspector.draw();
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <imgui.h>

#include "catalog.hpp"

namespace ev {

namespace detail {
namespace inspector {
class Panel;
}
}  // namespace detail

/// Shows a catalog's bus: its events and their listeners, and a log of raises with their causes. It
/// watches from its construction on, whether or not it is drawn. Events that are not exposed appear
/// without their fields.
///
/// Use it on the bus's thread. It may be made, drawn and destroyed inside a handler, and may
/// outlive the catalog and the bus. A listener that it paused stays paused.
class Inspector {
 public:
  explicit Inspector(Catalog& catalog);
  ~Inspector();
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;

  /// Draws its window in the current frame. `title` and `open` are as for `ImGui::Begin`. If the
  /// user raises an event from the window's form, its handlers run inside this call, after
  /// `ImGui::End`.
  void draw(const char* title = "eventsys", bool* open = nullptr);

 private:
  detail::Shared<detail::inspector::Panel> panel_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/inspector/inspector.ipp"
#endif

EVENTSYS_END_HEADER
