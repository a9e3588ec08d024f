// The form from which an event is raised.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../catalog/state.hpp"
#include "key_labels.hpp"

namespace ev {
namespace detail {
namespace inspector {

/// What has been typed for one field.
class Input {
 public:
  /// `field` must outlive it.
  Input(const FieldInfo& field, const Value& initial);

  Value value() const;

  /// Draws rows of a table of three columns.
  void draw(const std::string& label);

  void draw_parts(const std::string& label);

 private:
  /// The parts of a struct, a tuple and a container all follow `fields`, round and round.
  const FieldInfo& next_part() const;
  void add_part(const Value& initial);
  Value value_of_parts() const;
  void draw_widget();

  const FieldInfo* field_;
  std::string typed_;
  bool is_set_ = false;
  std::size_t choice_ = 0;
  std::vector<Input> parts_;
};

/// The form of one event.
class RaiseForm : NonCopyable {
 public:
  /// `entry` is null for an event that is not exposed.
  void draw(CatalogEntry* entry, std::uint64_t catalog_version, KeyLabels& labels);

  /// Does what was asked for in the last `draw`. Handlers run, so no window may be open.
  void submit(const CatalogState& catalog);

 private:
  enum class Request { none, raise, post };

  static bool are_alike(const FieldInfo& a, const FieldInfo& b);
  void show(CatalogEntry& entry, std::uint64_t catalog_version);
  void draw_controls(KeyLabels& labels);

  Shared<CatalogEntry> entry_;
  std::uint64_t version_ = 0;
  int generation_ = 0;  // Counts the times that its fields were made anew.
  FieldInfo event_ = {};
  std::vector<Input> inputs_;  // One, for `event_`.
  std::string key_;
  Request request_ = Request::none;
  std::string outcome_;
  bool is_refused_ = false;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "form.ipp"
#endif
