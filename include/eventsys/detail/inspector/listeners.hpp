// The table of the selected event's listeners.
#pragma once

#include <string>

#include "../trace/totals.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {
namespace inspector {

class ListenerTable {
 public:
  void draw(Core& core, const Roster& roster, const trace::Totals& totals);

 private:
  static void draw_row(Core& core, const Roster::Row& row, const trace::HandlerTotals* handler);

  std::string typed_;
  EventKey key_;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "listeners.ipp"
#endif
