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

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "catalog.hpp"

namespace ev {

namespace detail {
namespace inspector {

class Panel;

/// Passes a key to the game's function as a `Key`.
template <class Key>
struct LabelOf {
  static_assert(std::is_convertible<Key, EventKey>::value,
                "eventsys: label_keys takes the type of the keys first, and then any events.");
  using Function = std::function<std::string(Key)>;

  std::string operator()(EventKey key) const {
    const Key typed = key.as<Key>();
    return EventKey(typed) == key ? function(typed) : std::string();  // It may not fit.
  }

  Function function;
};

}  // namespace inspector
}  // namespace detail

/// Shows a catalog's bus: its events, their listeners with their times, a log of raises with their
/// causes, and the pending posts and timers. It watches from its construction on, whether or not it
/// is drawn. Events that are not exposed appear without their fields.
///
/// Use it on the bus's thread. It may be made, drawn and destroyed inside a handler, and may
/// outlive the catalog and the bus. A listener that it paused stays paused.
///
/// The log keeps 4,096 raises, and other memory grows as a Tracer's does. Only the rows in view are
/// drawn. While the tab of posts or of timers shows, each frame passes over them all.
///
/// Frames are counted by Dear ImGui. What is raised while the window is not drawn is spread evenly
/// over the frames that it missed. Listeners' times count from the start, or from "Reset times".
///
/// On Linux, `addr2line` runs in the background, and neither `draw` nor the destructor waits for
/// it. Until it answers, the window shows a class, `a function` or an address.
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

  /// Shows what `label` returns, such as an entity's name, beside each key of the kind of `Key`.
  /// Each enum is a kind, and all integers are one. If `Events` are named, it serves only those,
  /// and comes before a function for all events. A later call replaces it, and `nullptr` removes
  /// it.
  ///
  ///   inspector.label_keys<MobId>([&](MobId id) { return world.name_of(id); });
  ///   inspector.label_keys<int, KeyDown, KeyUp>(SDL_GetKeyName);
  ///
  /// `label` is called only inside `draw`, also for keys whose entity is gone. It may return an
  /// empty string for no label, and may use the bus. If it throws, the window says so. A label
  /// is cut after 256 bytes. A key from a script, a link or the form has the kind at which its
  /// event's listeners subscribed.
  ///
  /// A filter by label asks about 4,096 keys a frame at most, and asks again every 60 frames.
  /// Raises that only their label rules out are logged, but hidden.
  template <class Key, class... Events>
  void label_keys(const typename detail::inspector::LabelOf<Key>::Function& label) {
    std::function<std::string(EventKey)> erased;
    if (label) erased = detail::inspector::LabelOf<Key>{label};
    set_label({detail::identify(detail::TypeOf<detail::Bare<Events>>::value)...},
              detail::KindOfKey<Key>::value, erased);
  }

 private:
  void set_label(std::initializer_list<std::uint64_t> events, detail::KeyKind kind,
                 const std::function<std::string(EventKey)>& label);

  detail::Shared<detail::inspector::Panel> panel_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/inspector/inspector.ipp"
#endif

EVENTSYS_END_HEADER
