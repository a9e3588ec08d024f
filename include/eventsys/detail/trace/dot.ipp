// The bodies for dot.hpp.
#pragma once

#include <cstddef>
#include <new>

#include "dot.hpp"

namespace ev {
namespace detail {
namespace trace {

/// Text for a quoted label, in which Graphviz would expand `\N` and `&amp;`. It is wrapped and cut
/// short, or one long template name would stretch the whole graph.
inline std::string dot_text(const std::string& printable_text) {
  const std::size_t line_length = 48;
  const std::size_t most_lines = 8;
  std::string text;
  std::size_t characters = 0;
  for (const char c : printable_text) {
    const bool continues_character = (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
    if (!continues_character) {
      if (characters == line_length * most_lines) return text + "...";
      if (characters != 0 && characters % line_length == 0) text += "\\n";
      ++characters;
    }
    if (c == '"' || c == '\\') text += '\\';
    text += c;
    if (c == '&') text += "amp;";
  }
  return text;
}

EVENTSYS_IMPL DotGraph::DotGraph(const Collector& collector)
    : collector_(collector), handlers_(collector.totals().handlers()), places_(handlers_) {}

EVENTSYS_IMPL std::string DotGraph::text() {
  dot_ =
      "digraph events {\n"
      "  graph [nodesep=0.25, ranksep=0.22, pad=0.2, fontname=Helvetica];\n"
      "  node [fontname=Helvetica, fontsize=12, shape=box, style=filled, margin=\"0.12,0.06\"];\n"
      "  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7, color=\"#6b7280\"];\n";
  if (!collector_.warning().empty()) dot_ += "  label=\"" + collector_.warning() + "\";\n";
  for (const EventTotals* event : collector_.totals().events()) write(*event);
  for (const HandlerTotals* handler : handlers_) write(*handler);
  for (const Edge* edge : collector_.totals().edges()) write(*edge);
  return dot_ + "}\n";
}

// Numbered in order, so that the same activity gives the same file.
EVENTSYS_IMPL std::string DotGraph::new_node() { return "n" + decimal(++node_count_); }

EVENTSYS_IMPL void DotGraph::write_node(const std::string& node, const std::string& label,
                                        const std::string& looks) {
  dot_ += "  " + node + " [label=\"" + label + "\", " + looks + "];\n";
}

EVENTSYS_IMPL void DotGraph::write(const EventTotals& event) {
  std::string label = dot_text(event.name) + "\\n" + counted(event.timing.calls, "raise");
  if (event.unheard != 0) label += "\\n" + decimal(event.unheard) + " unheard";
  const std::string blue = "color=\"#1d4ed8\", fillcolor=\"#dbeafe\"";
  const std::string amber = "color=\"#b45309\", fillcolor=\"#fef3c7\"";
  const std::string red = "color=\"#b91c1c\", fillcolor=\"#fecaca\"";
  const bool is_ever_heard = event.unheard < event.timing.calls;
  write_node(nodes_.add(event.id, new_node()), label,
             "style=\"rounded,filled\", " + (event.unheard == 0 ? blue
                                             : is_ever_heard    ? amber
                                                                : red));
}

EVENTSYS_IMPL void DotGraph::write(const HandlerTotals& handler) {
  const bool ran = handler.timing.calls != 0;
  const std::string name = handler.name.text();
  std::string label = (name.empty() ? "" : dot_text(name) + "\\n") + dot_text(places_.of(handler));
  if (handler.subscriptions > 1) label += "\\n" + counted(handler.subscriptions, "subscription");
  label += "\\n" + (ran ? counted(handler.timing.calls, "call") : "never ran");
  if (handler.stops != 0) label += ", " + decimal(handler.stops) + " stopped";
  const std::string& node = nodes_.add(handler.id, new_node());
  write_node(node, label,
             ran ? "color=\"#6b7280\", fillcolor=\"#f9fafb\""
                 : "style=dashed, color=\"#6b7280\", fontcolor=\"#6b7280\"");
  // The weight keeps a handler beside its event.
  dot_ += "  " + *nodes_.find(handler.event->id) + " -> " + node + " [weight=4];\n";
}

EVENTSYS_IMPL void DotGraph::write(const Edge& edge) {
  // One node for all that is outside would send long lines across the whole graph.
  const std::string from = edge.from != nullptr ? *nodes_.find(edge.from->id) : new_node();
  if (edge.from == nullptr) {
    write_node(from, edge.route == Route::mailbox ? "mailbox" : "outside",
               "shape=plaintext, style=solid, width=0, height=0");
  }
  dot_ += "  " + from + " -> " + *nodes_.find(edge.to->id) + " [label=\" " +
          counted(edge.count, verb_for(edge.route)) + "\", color=\"#1d4ed8\"" +
          (edge.route == Route::direct ? "" : ", style=dashed") + "];\n";
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
