// Which field stands where in an event, through all its nested structs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../fields/names.hpp"

namespace ev {
namespace detail {

/// Each node stands for a struct, or for parameters, a tuple, a variant or a map's entry that lead
/// to one. A list, an array or an optional counts as its item. Node 0 is the event's arguments, and
/// an event without a named field has no nodes.
struct Layout {
  enum : std::uint32_t { no_node = UINT32_MAX };

  struct Part {
    std::string name;  // Empty unless it is a struct's field.
    std::uint32_t inner;

    bool operator==(const Part& other) const noexcept {
      return name == other.name && inner == other.inner;
    }
  };
  using Node = std::vector<Part>;

  std::vector<Node> nodes;

  /// The path to the first hashed container, such as `.items`; or nothing.
  std::string unordered;
};

/// `arguments` are those of a default event.
Layout survey(const Parts& arguments);

/// Where a value stands in its writer's Layout. Without one, fields are read by position.
struct WrittenAs {
  const Layout* layout;
  std::uint32_t node;
  FieldNames* own_names;

  /// Null if nothing is known of it.
  const Layout::Node* parts() const noexcept {
    return layout != nullptr && node < layout->nodes.size() ? &layout->nodes[node] : nullptr;
  }

  WrittenAs part(std::size_t at) const noexcept {
    const Layout::Node* const all = parts();
    return all != nullptr && at < all->size() ? WrittenAs{layout, (*all)[at].inner, own_names}
                                              : WrittenAs();
  }
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "layout.ipp"
#endif
