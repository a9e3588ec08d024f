// Writes a Value into fields, or says why it does not fit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../value.hpp"
#include "../fields/names.hpp"
#include "rewrite.hpp"

namespace ev {
namespace detail {

/// Beyond this, a double cannot hold every integer.
constexpr std::uint64_t largest_exact_integer = std::uint64_t{1} << 53;

/// The highest position that a list may be given by.
constexpr std::size_t most_values = std::size_t{1} << 18;

/// The integer that a whole real stands for. So do the digits of one that is too large for Lua,
/// since that is how Lua gets those. Any other value is returned as it is.
Value as_integer(const Value& value);

class Assignment : NonCopyable {
 public:
  /// What becomes of a nested struct's field that is not given.
  enum class Missing { keeps_its_value, is_nil };

  /// `subject` starts the errors. Once a `rewrite` has begun, it says which objects are kept.
  Assignment(FieldNames& names, const std::string& subject, Missing missing,
             Rewrite* rewrite = nullptr) noexcept;

  const std::string& error() const noexcept { return error_; }

  /// Writes a struct's fields from a map, or an event's parameters from a list. Those that `wanted`
  /// refuses are passed over.
  bool to_fields(const Parts& parts, const Value& value, bool (*wanted)(std::size_t) = nullptr);

  bool to_field(const Field& field, const Value& value);

  /// Matches a map's entries to names. Any of `given` that has no entry stays null.
  bool by_name(const Value& value, const std::string* names, std::vector<const Value*>& given);

 private:
  /// A field's name, a map's key, or else a position.
  struct Step {
    const std::string* name;
    std::size_t position;
    const Value* key;
  };

  /// For `raise(name, {})`. Within an event, nil is a value like any other.
  bool omits_all_fields(const Value& value) const noexcept {
    return path_.empty() && value.kind() == Value::Kind::none;
  }

  std::string place() const;
  bool refuse(const std::string& why);
  bool mismatch(const std::string& expected, const Value& found);

  /// A null `value` is nil.
  bool to_part(const Step& step, const Field& field, const Value* value);

  /// Takes a list, or a map from positions that count from 1, as Lua has a list with holes. Unless
  /// `is_fixed`, `given` grows to hold them all.
  bool by_position(const Value& value, std::vector<const Value*>& given, bool is_fixed);

  static bool is_within(const Value& integer, std::int64_t lowest, std::uint64_t highest);
  bool to_integer(const Field& field, const Value& value);

  /// For what a list or map stands for.
  bool to_composite(const Field& field, const Value& value);

  bool is_rewriting() const noexcept { return rewrite_ != nullptr && rewrite_->has_begun(); }

  /// The count with which to write the current object.
  std::size_t count_for(std::size_t wanted) const noexcept {
    return is_in_place_ ? as_it_is : wanted;
  }

  bool to_optional(const Field& field, const Value& value);
  bool to_variant(const Field& field, const Value& value);
  bool has_all(const Field& container, const Value& value, std::size_t count);

  /// Whether a container tells its items apart by members that are not listed. Its keys then seem
  /// to repeat in a trial, which has only the listed ones.
  bool has_unlisted_keys(const Field& container, const Value& value) const;

  bool to_dictionary(const Field& field, const Value& value);

  /// For a tuple, an array, a list, or a map that is a list of pairs.
  bool to_items(const Field& field, const Value& value);

  FieldNames& names_;
  const std::string& subject_;
  const Missing missing_;
  Rewrite* const rewrite_;
  bool is_in_place_ = true;  // Whether the current object keeps the parts that it has.
  bool has_repeated_key_ = false;
  std::vector<Step> path_;
  std::string error_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "assign.ipp"
#endif
