// The bodies for assign.hpp.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "../../error.hpp"
#include "assign.hpp"
#include "wording.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Value as_integer(const Value& value) {
  std::uint64_t bits = 0;
  if (value.kind() == Value::Kind::real && !ValueAccess::is_narrow(value) &&
      is_whole(value.as_real(), bits)) {
    return integer_value(bits, value.as_real() < 0);
  }
  if (value.kind() != Value::Kind::text) return value;
  const std::string& digits = value.as_text();
  bits = std::strtoull(digits.c_str(), nullptr, 10);
  const bool is_negative = digits[0] == '-';
  const Value number = integer_value(bits, is_negative);
  const std::uint64_t largest = !ValueAccess::is_narrow(value) ? largest_exact_integer
                                : is_negative                  ? std::uint64_t{INT32_MAX} + 1
                                                               : INT32_MAX;
  const bool is_large = (is_negative ? 0 - bits : bits) > largest;
  return is_large && number.to_string() == digits ? number : value;
}

EVENTSYS_IMPL Assignment::Assignment(FieldNames& names, const std::string& subject, Missing missing,
                                     Rewrite* rewrite) noexcept
    : names_(names), subject_(subject), missing_(missing), rewrite_(rewrite) {}

EVENTSYS_IMPL bool Assignment::to_fields(const Parts& parts, const Value& value,
                                         bool (*wanted)(std::size_t)) {
  const std::string* const names = parts.names != nullptr ? names_.of(parts) : nullptr;
  std::vector<const Value*> given(parts.count);
  if (parts.names != nullptr ? !by_name(value, names, given) : !by_position(value, given, true)) {
    return false;
  }
  const bool fills_in = missing_ == Missing::is_nil && !path_.empty();
  for (std::size_t at = 0; at < parts.count; ++at) {
    if ((given[at] == nullptr && !fills_in) || (wanted != nullptr && !wanted(at))) continue;
    const Step step = {names != nullptr ? names + at : nullptr, at, nullptr};
    if (!to_part(step, parts.fields[at], given[at])) return false;
  }
  return true;
}

EVENTSYS_IMPL bool Assignment::to_field(const Field& field, const Value& value) {
  const Shape& shape = *field.shape;
  switch (shape.kind) {
    case FieldKind::boolean:
      if (value.kind() != Value::Kind::boolean) return mismatch("a boolean", value);
      return store_as(field, value.as_bool()), true;
    case FieldKind::integer:
      return to_integer(field, value);
    case FieldKind::real:
      if (value.kind() != Value::Kind::real && value.kind() != Value::Kind::integer) {
        return mismatch("a number", value);
      }
      return store_real(field, value.as_real()) ||
             mismatch("a number within the range of a float", value);
    case FieldKind::text:
      if (value.kind() != Value::Kind::text) return mismatch("text", value);
      return shape.set_text(field.address, text_of(value.as_text())), true;
    case FieldKind::optional:
      return to_optional(field, value);
    default:
      return to_composite(field, value);
  }
}

EVENTSYS_IMPL bool Assignment::by_name(const Value& value, const std::string* names,
                                       std::vector<const Value*>& given) {
  if (omits_all_fields(value)) return true;
  // Lua cannot tell an empty map from an empty list.
  const bool is_empty = value.kind() == Value::Kind::list && value.items().empty();
  if (value.kind() != Value::Kind::map && !is_empty) return mismatch("fields by name", value);
  for (std::size_t entry = 0; entry < value.keys().size(); ++entry) {
    const Value& key = value.keys()[entry];
    if (key.kind() != Value::Kind::text) return mismatch("a field's name", key);
    const std::string* const found = std::find(names, names + given.size(), key.as_text());
    if (found == names + given.size()) {
      Nearest nearest(key.as_text());
      for (std::size_t at = 0; at < given.size(); ++at) nearest.consider(names[at]);
      error_ = nearest.error(place() + " has no field");
      return false;
    }
    const Value*& own = given[static_cast<std::size_t>(found - names)];
    if (own != nullptr) return refuse("the field " + *found + " is given twice");
    own = &value.items()[entry];
  }
  return true;
}

EVENTSYS_IMPL std::string Assignment::place() const {
  std::string text = subject_;
  for (const Step& step : path_) {
    text += step.name != nullptr  ? "." + *step.name
            : step.key != nullptr ? "[" + ValueAccess::summary(*step.key) + "]"
                                  : "[" + decimal(step.position + 1) + "]";
  }
  return text;
}

EVENTSYS_IMPL bool Assignment::refuse(const std::string& why) {
  error_ = place() + ": " + why + ".";
  return false;
}

EVENTSYS_IMPL bool Assignment::mismatch(const std::string& expected, const Value& found) {
  return refuse("expected " + expected + " but found " + ValueAccess::summary(found));
}

EVENTSYS_IMPL bool Assignment::to_part(const Step& step, const Field& field, const Value* value) {
  if (path_.size() >= deepest_value) return refuse("it is nested more than 32 deep");
  path_.push_back(step);
  const bool fits = value != nullptr ? to_field(field, *value) : to_field(field, Value());
  path_.pop_back();
  return fits;
}

EVENTSYS_IMPL bool Assignment::by_position(const Value& value, std::vector<const Value*>& given,
                                           bool is_fixed) {
  if (omits_all_fields(value)) return true;
  const bool is_map = value.kind() == Value::Kind::map;
  if (!is_map && value.kind() != Value::Kind::list) return mismatch("a list", value);
  const std::size_t most = is_fixed ? given.size() : is_map ? most_values : SIZE_MAX;
  if (value.items().size() > most) return mismatch("at most " + decimal(most) + " values", value);
  for (std::size_t entry = 0; entry < value.items().size(); ++entry) {
    std::uint64_t position = entry;
    if (is_map) {
      const Value& key = value.keys()[entry];
      position = key.kind() == Value::Kind::integer ? ValueAccess::bits(key) - 1 : UINT64_MAX;
      if (position >= most) return mismatch("a position from 1 to " + decimal(most), key);
    }
    if (position >= given.size()) given.resize(static_cast<std::size_t>(position) + 1);
    given[static_cast<std::size_t>(position)] = &value.items()[entry];
  }
  return true;
}

EVENTSYS_IMPL bool Assignment::is_within(const Value& integer, std::int64_t lowest,
                                         std::uint64_t highest) {
  return integer.kind() == Value::Kind::integer &&
         (ValueAccess::is_negative(integer) ? integer.as_int() >= lowest
                                            : integer.as_uint() <= highest);
}

EVENTSYS_IMPL bool Assignment::to_integer(const Field& field, const Value& value) {
  const Shape& shape = *field.shape;
  const Value integer = value.items().empty() ? as_integer(value) : Value();
  if (is_within(integer, shape.lowest(), shape.highest())) {
    return store_integer(field, ValueAccess::bits(integer)), true;
  }
  if (value.kind() == Value::Kind::real && ValueAccess::is_narrow(value)) {
    return refuse("expected an integer but found the float " + value.to_string() +
                  ", which may have been rounded. Pass an integer, or beyond 32 bits its digits");
  }
  return mismatch(
      "an integer from " + signed_decimal(shape.lowest()) + " to " + decimal(shape.highest()),
      value);
}

EVENTSYS_IMPL bool Assignment::to_composite(const Field& field, const Value& value) {
  const Shape& shape = *field.shape;
  const bool parent_stays = is_in_place_;
  const bool is_item = path_.size() > 1 && path_.back().name == nullptr;
  const Rewrite::Way way =
      is_rewriting() ? rewrite_->prepare(field, value, parent_stays, is_item) : Rewrite::Way::anew;
  if (way == Rewrite::Way::not_at_all) return true;
  is_in_place_ = way == Rewrite::Way::in_place;
  const auto to_struct = [&](const Parts& parts) { return to_fields(parts, value); };
  const bool fits = shape.kind == FieldKind::structure ? shape.write(field.address, 0, to_struct)
                    : shape.kind == FieldKind::variant ? to_variant(field, value)
                    : shape.has(Shape::is_dictionary)  ? to_dictionary(field, value)
                                                       : to_items(field, value);
  is_in_place_ = parent_stays;
  return fits;
}

EVENTSYS_IMPL bool Assignment::to_optional(const Field& field, const Value& value) {
  const bool stays = is_rewriting() && is_in_place_ && rewrite_->stays(value);
  return field.shape->write(field.address,
                            stays                               ? as_it_is
                            : value.kind() != Value::Kind::none ? 1
                                                                : 0,
                            [&](const Parts& held) { return to_field(*held.fields, value); });
}

EVENTSYS_IMPL bool Assignment::to_variant(const Field& field, const Value& value) {
  std::vector<const Value*> given(2);
  if (!by_position(value, given, true)) return false;
  const std::size_t last = field.shape->size - 1;
  if (given[0] == nullptr || !is_within(*given[0], 0, last)) {
    return refuse("expected an index from 0 to " + decimal(last) + ", then a value");
  }
  return field.shape->write(field.address, count_for(static_cast<std::size_t>(given[0]->as_uint())),
                            [&](const Parts& held) {
                              return to_part(Step{nullptr, 1, nullptr}, *held.fields, given[1]);
                            });
}

EVENTSYS_IMPL bool Assignment::has_all(const Field& container, const Value& value,
                                       std::size_t count) {
  if (container.shape->count(container.address) == count || has_unlisted_keys(container, value))
    return true;
  has_repeated_key_ = true;
  return refuse("it holds one key twice");
}

EVENTSYS_IMPL bool Assignment::has_unlisted_keys(const Field& container, const Value& value) const {
  if (rewrite_ == nullptr || rewrite_->has_begun()) return false;
  Assignment trial(names_, subject_, missing_);
  return !trial.to_field(container, rewrite_->original_unless_grown(value)) &&
         trial.has_repeated_key_;
}

EVENTSYS_IMPL bool Assignment::to_dictionary(const Field& field, const Value& value) {
  const bool is_map = value.kind() == Value::Kind::map;
  if (!is_map && value.kind() != Value::Kind::list) return mismatch("a map", value);
  std::size_t at = 0;
  const auto to_entry = [&](const Parts& entry) {
    // In Lua, a map from 1, 2, 3 is a list.
    const Value position = ++at;
    const Value& key = is_map ? value.keys()[at - 1] : position;
    const Step step = {nullptr, 0, &key};
    return (is_in_place_ || to_part(step, entry.fields[0], &key)) &&
           to_part(step, entry.fields[1], &value.items()[at - 1]);
  };
  return field.shape->write(field.address, count_for(value.items().size()), to_entry) &&
         has_all(field, value, at);
}

EVENTSYS_IMPL bool Assignment::to_items(const Field& field, const Value& value) {
  const Shape& shape = *field.shape;
  if (shape.has(Shape::holds_bytes) && value.kind() == Value::Kind::text) {
    if (value.as_text().size() != shape.size)
      return mismatch(decimal(shape.size) + " bytes", value);
    value.as_text().copy(static_cast<char*>(field.address), shape.size);
    return true;
  }
  const bool is_fixed = shape.count == nullptr;
  std::vector<const Value*> given(is_fixed ? shape.size : 0);
  if (!by_position(value, given, is_fixed)) return false;
  std::size_t at = 0;
  const auto to_each = [&](const Parts& parts) {
    for (const Field& part : parts) {
      if (!to_part(Step{nullptr, at, nullptr}, part, given[at])) return false;
      ++at;
    }
    return true;
  };
  const auto to_pair = [&](const Parts& entry) {
    path_.push_back(Step{nullptr, at, nullptr});
    const Value none;
    const Value& pair = given[at] != nullptr ? *given[at] : none;
    std::vector<const Value*> halves(2);
    const bool fits = by_position(pair, halves, true) &&
                      to_part(Step{nullptr, 0, nullptr}, entry.fields[0], halves[0]) &&
                      to_part(Step{nullptr, 1, nullptr}, entry.fields[1], halves[1]);
    path_.pop_back();
    ++at;
    return fits;
  };
  return shape.write(field.address, count_for(given.size()),
                     shape.kind == FieldKind::map ? Visit(to_pair) : Visit(to_each)) &&
         (is_fixed || has_all(field, value, at));
}

}  // namespace detail
}  // namespace ev
