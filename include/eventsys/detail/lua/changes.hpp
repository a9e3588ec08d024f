// Finds what a handler has changed in its table. What it left alone is taken from the Snapshot,
// since Lua cannot hold everything as C++ does.
//
// `origins` is the index of the table that `push_table` filled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../catalog/rewrite.hpp"
#include "pull.hpp"

namespace ev {
namespace detail {
namespace lua {

/// A first look, which spares most calls the work of reading their table.
struct Untouched {
  bool is_all;
  std::uint64_t fields;  // A bit for each of the first 64.
};

/// Compares the table at the top with the event. It runs only in a Job.
Untouched find_untouched(lua_State* state, const Snapshot& event, int origins);

/// Like Pull, it causes no Lua error.
class Changes : NonCopyable {
 public:
  Changes(lua_State* state, const std::string& subject, int origins, Rewrite& rewrite);

  const std::string& error() const noexcept { return pull_.error(); }

  /// A map of the fields that differ in the table at `index`.
  bool read(int index, std::uint64_t untouched_fields, Value& into);

 private:
  class OldEntries;

  /// Reads a value that stands in the place of `old`, which may be null, among `siblings`.
  bool item(int index, const Cell* old, const OldEntries& siblings, Value& into, bool& is_same);

  bool table(int index, const Cell* old, const OldEntries& siblings, Value& into, bool& is_same);

  lua_State* const state_;
  const int origins_;
  Rewrite& rewrite_;
  const Snapshot& before_;
  Pull pull_;
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "changes.ipp"
#endif
