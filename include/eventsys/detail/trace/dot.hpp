// Writes the totals as a Graphviz graph.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector.hpp"

namespace ev {
namespace detail {
namespace trace {

class DotGraph : NonCopyable {
 public:
  explicit DotGraph(const Collector& collector);
  std::string text();

 private:
  std::string new_node();
  void write_node(const std::string& node, const std::string& label, const std::string& looks);
  void write(const EventTotals& event);
  void write(const HandlerTotals& handler);
  void write(const Edge& edge);

  const Collector& collector_;
  const std::vector<const HandlerTotals*> handlers_;
  const ShortPlaces places_;
  OwningTable<std::string> nodes_;  // By the id of an event or a handler.
  std::uint64_t node_count_ = 0;
  std::string dot_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "dot.ipp"
#endif
