// The bodies for layout.hpp.
#pragma once

#include <utility>

#include "../../error.hpp"
#include "layout.hpp"

namespace ev {
namespace detail {

class LayoutSurvey {
 public:
  Layout layout;

  std::uint32_t add_node(const Parts& parts, const std::string& path) {
    const auto number = static_cast<std::uint32_t>(layout.nodes.size());
    layout.nodes.emplace_back();
    const std::string* const names = parts.names != nullptr ? names_.of(parts) : nullptr;
    Layout::Node node;
    for (std::size_t at = 0; at < parts.count; ++at) {
      const std::string name = names != nullptr ? names[at] : "";
      const std::string step = names != nullptr ? "." + name : "[" + decimal(at + 1) + "]";
      node.push_back(Layout::Part{name, node_of(parts.fields[at], path + step)});
    }
    while (!node.empty() && node.back() == Layout::Part{"", Layout::no_node}) node.pop_back();
    if (node.empty()) return layout.nodes.pop_back(), Layout::no_node;
    layout.nodes[number] = std::move(node);
    return number;
  }

 private:
  std::uint32_t node_of(const Field& field, const std::string& path) {
    const Shape& shape = *field.shape;
    if (shape.read == nullptr) return Layout::no_node;
    if (shape.has(Shape::is_unordered) && layout.unordered.empty()) layout.unordered = path;
    for (const auto& met : structs_) {
      if (met.first == &shape) return met.second;
    }
    const bool is_its_item = shape.kind == FieldKind::list || shape.kind == FieldKind::array ||
                             shape.kind == FieldKind::optional;
    std::uint32_t node = Layout::no_node;
    const auto enter = [&](const Parts& parts) {
      // Noted first, since a struct may recur inside itself.
      if (parts.names != nullptr && parts.count != 0) {
        structs_.emplace_back(&shape, static_cast<std::uint32_t>(layout.nodes.size()));
      }
      node = is_its_item ? node_of(*parts.fields, path) : add_node(parts, path);
      return false;  // One item tells of them all.
    };
    shape.sample != nullptr ? shape.sample(enter) : shape.read(field.address, enter);
    return node;
  }

  FieldNames names_;
  std::vector<std::pair<const Shape*, std::uint32_t>> structs_;
};

EVENTSYS_IMPL Layout survey(const Parts& arguments) {
  LayoutSurvey surveyor;
  surveyor.add_node(arguments, "");
  return std::move(surveyor.layout);
}

}  // namespace detail
}  // namespace ev
