// The boxes that narrow a table down by name and by key.
#pragma once

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../catalog/state.hpp"
#include "key_labels.hpp"

namespace ev {
namespace detail {
namespace inspector {

/// An ImGuiTextFilter with a hint. A copy of that would point into the original.
class TextFilter : NonCopyable {
 public:
  /// True if what is typed has changed. `hint` is also its ID.
  bool draw(const char* hint, const char* help = "a,b shows both; -a hides a");

  const char* typed() const noexcept { return filter_.InputBuf; }
  bool is_set() const noexcept { return filter_.IsActive(); }
  bool passes(const std::string& text) const { return filter_.PassFilter(text.c_str()); }

 private:
  ImGuiTextFilter filter_;
};

/// Matches an event's name in C++ and in the catalog. It runs no users' code.
class EventFilter {
 public:
  void draw();
  bool is_set() const noexcept { return text_.is_set(); }
  bool passes(const EventInfo& event, const CatalogState& catalog);

 private:
  TextFilter text_;
  Table<bool> verdicts_;  // By event.
  std::uint64_t catalog_version_ = 0;
};

/// An integer picks that very key. Other text is matched against the keys as they are shown.
///
/// Labels cannot be asked for while the bus is being read, and there may be too many for one frame.
/// So `passes` answers from memory, and notes the keys that `select` is to ask about.
class KeyOrLabelFilter {
 public:
  void draw(const char* hint);
  bool is_set() const noexcept { return text_.is_set(); }

  /// No key unless an integer is typed.
  EventKey number() const noexcept { return number_; }

  /// False if the key is refused whatever its label.
  bool may_pass(EventKey key) const {
    return number_.has_value() ? key == number_ : key.has_value() || !is_set() || text_.passes("");
  }

  /// For `select`'s `list`.
  bool passes(std::uint64_t event, EventKey key);

  /// Calls `list`, and again if labels had to be asked for. No users' code runs after that.
  template <class List>
  void select(KeyLabels& labels, const List& list) {
    list();
    if (ask(labels)) list();
  }

 private:
  struct Question {
    std::uint64_t event;
    EventKey key;

    std::uint64_t id() const noexcept {
      return mix(mix(event, number_of(key)), static_cast<std::uint64_t>(kind_of(key)));
    }
  };
  enum : std::size_t { most_per_frame = 4096, most_verdicts = 1 << 20, frames_per_round = 60 };

  /// False if there was nothing to ask.
  bool ask(KeyLabels& labels);

  TextFilter text_;
  EventKey number_;
  std::vector<Question> questions_;
  // Labels change, so each round asks anew. Meanwhile the verdicts of the round before serve.
  Table<bool> verdicts_[2];
  std::size_t round_ = 0;  // Its place in `verdicts_`.
  std::size_t frames_in_round_ = 0;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "filters.ipp"
#endif
