// Draws the log, and the entry that is selected in it.
#pragma once

#include <cstdint>
#include <vector>

#include "log.hpp"

namespace ev {
namespace detail {
namespace inspector {

class LogView {
 public:
  explicit LogView(KeyLabels& labels) noexcept : labels_(labels) {}

  bool has_selection() const noexcept { return selected_.number != 0; }

  void draw(Log& log);

 private:
  static const char* note_for(trace::Ending ending) noexcept;
  void draw_controls(Log& log);
  void draw_row(const LogEntry& entry);
  void draw_selected() const;

  KeyLabels& labels_;
  std::vector<std::uint64_t> shown_;
  LogEntry selected_;  // A copy, since the log moves on.
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "log_view.ipp"
#endif
