// Reads Lua values. It calls only what neither allocates in Lua nor runs a metamethod, so no Lua
// error can come of it.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "../../value.hpp"
#include "../extension/text.hpp"
#include "../support/scope.hpp"
#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

/// The places that the caller must have made free on the stack.
constexpr int stack_to_pull = 4 * static_cast<int>(deepest_value) + 8;

/// The value must be a string.
Text text_at(lua_State* state, int index);

/// Whether `now` holds what `original` does. That is a copy of an event's field, so it has no
/// cycle.
bool is_unchanged(lua_State* state, int original, int now);

/// Indexes count from the bottom of the stack. After a call that returns false, there may be more
/// on the stack than before.
class Pull : NonCopyable {
 public:
  Pull(lua_State* state, std::string subject) noexcept;

  const std::string& error() const noexcept { return error_; }

  bool value(int index, Value& into);

  /// A map of the entries in which the table `now` differs from `original`.
  bool changes(int original, int now, Value& into);

 private:
  using Entry = std::pair<Value, Value>;
  using Entries = std::vector<Entry>;
  enum : std::size_t { most_text = std::size_t{1} << 26 };

  bool refuse(const std::string& why);
  bool entry(int key, int item, Entries& entries);
  bool table(int index, Value& into);

  /// Lua's own order differs from run to run.
  static bool comes_before(const Value& a, const Value& b);

  static Value list_or_map(Entries entries);

  lua_State* const state_;
  std::string place_;
  std::string error_;
  std::vector<const void*> entered_;
  std::size_t values_ = 0;
  std::size_t text_ = 0;
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "pull.ipp"
#endif
