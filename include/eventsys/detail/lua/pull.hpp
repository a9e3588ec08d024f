// Reads Lua values. It calls only what neither allocates in Lua nor runs a metamethod, so no Lua
// error can come of it.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "../../value.hpp"
#include "../extension/text.hpp"
#include "../support/callback.hpp"
#include "../support/scope.hpp"
#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

/// The places that the caller must have made free on the stack.
constexpr int stack_to_pull = 4 * static_cast<int>(deepest_value) + 8;

/// The value must be a string.
Text text_at(lua_State* state, int index);

/// Indexes count from the bottom of the stack. After a call that returns false, there may be more
/// on the stack than before.
class Pull : NonCopyable {
 public:
  using Entry = std::pair<Value, Value>;
  using Entries = std::vector<Entry>;

  /// Reads the value of an entry whose key has been read.
  using ReadItem = Callback<bool(int index, Entry& entry)>;

  Pull(lua_State* state, std::string subject) noexcept;

  /// Raises the limits by what the script was given.
  void allow(std::size_t values, std::size_t text) noexcept {
    values_left_ += values;
    text_left_ += text;
  }

  const std::string& error() const noexcept { return error_; }

  bool value(int index, Value& into);

  /// Reads a table's entries, in Lua's order.
  bool entries(int index, ReadItem read_item, Entries& into);

  /// An order for keys. Lua's own differs from run to run.
  static bool comes_before(const Value& a, const Value& b);

  static void sort(Entries& entries);
  static Value list_or_map(Entries entries);

 private:
  bool refuse(const std::string& why);
  bool entry(int key, ReadItem read_item, Entry& into);
  bool table(int index, Value& into);

  lua_State* const state_;
  std::string place_;
  std::string error_;
  std::vector<const void*> entered_;
  std::size_t values_left_;
  std::size_t text_left_ = std::size_t{1} << 26;
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "pull.ipp"
#endif
