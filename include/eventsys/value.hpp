// A value whose type is known at run time: what a Catalog reads from events, and raises them with.
//
//   ev::Value damage = ev::Value::map({{"amount", 5}, {"from", ev::Value::list({1.5, 2.0})}});
//   damage["amount"].as_int();
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "detail/catalog/wording.hpp"
#include "detail/fields/shape.hpp"

namespace ev {

/// Nothing, a boolean, an integer, a real number, text, a list or a map. It owns what it holds, and
/// a copy is deep. Asking for what it does not hold throws Error, or aborts without exceptions.
class Value {
 public:
  /// A Catalog gives a struct as a map from its fields' names, and a trait's parameters as a list.
  enum class Kind : std::uint8_t { none, boolean, integer, real, text, list, map };

  /// Holds nothing: its kind is `none`.
  Value() = default;
  /// From a bool, or from any integer of up to 64 bits.
  template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
  Value(T number) noexcept
      : kind_(std::is_same<T, bool>::value ? Kind::boolean : Kind::integer),
        is_negative_(std::is_signed<T>::value && static_cast<std::int64_t>(number) < 0),
        bits_(static_cast<std::uint64_t>(number)) {
    static_assert(sizeof(T) <= sizeof bits_, "eventsys: a Value's integer has at most 64 bits");
  }
  /// From an enum, as its integer.
  template <class T, typename std::enable_if<std::is_enum<T>::value, int>::type = 0>
  Value(T choice) noexcept : Value(static_cast<typename std::underlying_type<T>::type>(choice)) {}
  Value(double number) noexcept : kind_(Kind::real), real_(number) {}
  /// Equal to the same number as a double, but `to_string` writes only the digits of a float.
  Value(float number) noexcept : kind_(Kind::real), is_float_(true), real_(number) {}
  /// Text may hold any bytes.
  Value(std::string text) noexcept : kind_(Kind::text), text_(std::move(text)) {}
  /// A null pointer gives the kind `none`.
  Value(const char* text) : Value(text != nullptr ? Value(std::string(text)) : Value()) {}

  Value(const Value&) = default;
  Value(Value&&) = default;
  /// `other` may be a part of this one, as in `value = value["from"]`.
  Value& operator=(const Value& other) { return *this = Value(other); }
  Value& operator=(Value&&) = default;

  /// `Value::list({1, "two"})`
  static Value list(std::vector<Value> items) noexcept {
    Value made;
    made.kind_ = Kind::list;
    made.items_ = std::move(items);
    return made;
  }
  /// `Value::map({{"amount", 5}, {"source", "trap"}})`. The entries keep their order.
  static Value map(std::vector<std::pair<Value, Value>> entries) {
    Value made;
    made.kind_ = Kind::map;
    made.keys_.reserve(entries.size());
    made.items_.reserve(entries.size());
    for (std::pair<Value, Value>& entry : entries) {
      made.keys_.push_back(std::move(entry.first));
      made.items_.push_back(std::move(entry.second));
    }
    return made;
  }

  Kind kind() const noexcept { return kind_; }

  /// Each `as_` call needs its own kind, and an integer must fit the result.
  bool as_bool() const { return require(kind_ == Kind::boolean, "a boolean").bits_ != 0; }
  std::int64_t as_int() const {
    const bool fits = kind_ == Kind::integer && (is_negative_ || bits_ <= INT64_MAX);
    return static_cast<std::int64_t>(require(fits, "a signed integer").bits_);
  }
  std::uint64_t as_uint() const {
    return require(kind_ == Kind::integer && !is_negative_, "an unsigned integer").bits_;
  }
  /// This one takes an integer too, and gives the nearest double.
  double as_real() const {
    if (kind_ != Kind::integer) return require(kind_ == Kind::real, "a number").real_;
    return is_negative_ ? static_cast<double>(as_int()) : static_cast<double>(bits_);
  }
  const std::string& as_text() const { return require(kind_ == Kind::text, "text").text_; }

  /// A list's items or a map's values. Empty for other kinds.
  const std::vector<Value>& items() const noexcept { return items_; }
  /// A map's keys, in the order of `items`.
  const std::vector<Value>& keys() const noexcept { return keys_; }

  /// The item at a position in `items`, from 0. It is an Error if there is none.
  const Value& operator[](std::size_t position) const {
    if (position >= items_.size()) refuse("an item at position " + detail::decimal(position));
    return items_[position];
  }
  /// A map's value for a name. It is an Error if there is none.
  const Value& operator[](const std::string& name) const {
    detail::Nearest nearest(name);
    for (std::size_t at = 0; at < keys_.size(); ++at) {
      if (keys_[at].kind_ == Kind::text && keys_[at].text_ == name) return items_[at];
    }
    for (const Value& key : require(kind_ == Kind::map, "a map").keys_) {
      if (key.kind_ == Kind::text) nearest.consider(key.text_);
    }
    detail::fail(Error(nearest.error("this Value has no field")));
  }

  /// One line of UTF-8 for people, such as `{amount: 5, from: [1.5, 2]}`.
  std::string to_string() const {
    switch (kind_) {
      case Kind::none:
        return "nil";
      case Kind::boolean:
        return bits_ != 0 ? "true" : "false";
      case Kind::integer:
        return is_negative_ ? detail::signed_decimal(as_int()) : detail::decimal(bits_);
      case Kind::real:
        return detail::real_text(real_, is_float_);
      case Kind::text:
        return detail::quote(detail::text_of(text_));
      default:
        break;
    }
    std::string line;
    for (std::size_t at = 0; at < items_.size(); ++at) {
      if (at != 0) line += ", ";
      if (kind_ == Kind::map) line += keys_[at].as_label() + ": ";
      line += items_[at].to_string();
    }
    return kind_ == Kind::map ? "{" + line + "}" : "[" + line + "]";
  }

  /// Values of different kinds are never equal, not even 1 and 1.0. Maps are compared in order.
  friend bool operator==(const Value& a, const Value& b) {
    return a.kind_ == b.kind_ && a.is_negative_ == b.is_negative_ && a.bits_ == b.bits_ &&
           a.real_ == b.real_ && a.text_ == b.text_ && a.keys_ == b.keys_ && a.items_ == b.items_;
  }
  friend bool operator!=(const Value& a, const Value& b) { return !(a == b); }

 private:
  friend struct detail::ValueAccess;

  std::string as_label() const {
    return kind_ == Kind::text ? detail::show_name(detail::text_of(text_)) : to_string();
  }

  /// For errors, which must stay short.
  std::string summary() const {
    return kind_ == Kind::list  ? "a list of " + detail::decimal(items_.size())
           : kind_ == Kind::map ? "a map of " + detail::decimal(items_.size())
           : text_.size() > 40  ? "text of " + detail::decimal(text_.size()) + " bytes"
                                : to_string();
  }

  [[noreturn]] void refuse(const std::string& expected) const {
    const char* const label = kind_ == Kind::real ? "the real number " : "";  // 2.0 prints as 2.
    detail::fail(
        Error("expected " + expected + " in this Value, but found " + label + summary() + "."));
  }
  const Value& require(bool is_held, const char* expected) const {
    if (!is_held) refuse(expected);
    return *this;
  }

  Kind kind_ = Kind::none;
  bool is_negative_ = false;
  bool is_float_ = false;
  std::uint64_t bits_ = 0;
  double real_ = 0;
  std::string text_;
  std::vector<Value> keys_;
  std::vector<Value> items_;
};

namespace detail {

struct ValueAccess {
  static bool is_negative(const Value& integer) noexcept { return integer.is_negative_; }
  static bool is_float(const Value& real) noexcept { return real.is_float_; }
  static std::uint64_t bits(const Value& integer) noexcept { return integer.bits_; }
  static std::string label(const Value& key) { return key.as_label(); }
  static std::string summary(const Value& value) { return value.summary(); }
};

/// From its two's complement.
inline Value integer_value(std::uint64_t bits, bool is_negative) noexcept {
  return is_negative ? Value(static_cast<std::int64_t>(bits)) : Value(bits);
}

/// The most lists and maps that may lie within each other in an event, its own fields included.
constexpr std::size_t deepest_value = 32;

}  // namespace detail
}  // namespace ev

EVENTSYS_END_HEADER
