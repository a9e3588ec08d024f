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

namespace ev {

namespace detail {
struct ValueAccess;
}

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
  Value(double number) noexcept;
  /// Equal to the same number as a double, but `to_string` writes only the digits of a float.
  Value(float number) noexcept;
  /// Text may hold any bytes.
  Value(std::string text) noexcept;
  /// A null pointer gives the kind `none`.
  Value(const char* text);

  Value(const Value&) = default;
  Value(Value&&) = default;
  /// `other` may be a part of this one, as in `value = value["from"]`.
  Value& operator=(const Value& other);
  Value& operator=(Value&&) = default;

  /// `Value::list({1, "two"})`
  static Value list(std::vector<Value> items) noexcept;
  /// `Value::map({{"amount", 5}, {"source", "trap"}})`. The entries keep their order.
  static Value map(std::vector<std::pair<Value, Value>> entries);

  Kind kind() const noexcept { return kind_; }

  /// Each `as_` call needs its own kind, and an integer must fit the result.
  bool as_bool() const;
  std::int64_t as_int() const;
  std::uint64_t as_uint() const;
  /// This one takes an integer too, and gives the nearest double.
  double as_real() const;
  const std::string& as_text() const;

  /// A list's items or a map's values. Empty for other kinds.
  const std::vector<Value>& items() const noexcept { return items_; }
  /// A map's keys, in the order of `items`.
  const std::vector<Value>& keys() const noexcept { return keys_; }

  /// The item at a position in `items`, from 0. It is an Error if there is none.
  const Value& operator[](std::size_t position) const;
  /// A map's value for a name. It is an Error if there is none.
  const Value& operator[](const std::string& name) const;

  /// One line of UTF-8 for people, such as `{amount: 5, from: [1.5, 2]}`.
  std::string to_string() const;

  /// Values of different kinds are never equal, not even 1 and 1.0. Maps are compared in order.
  friend bool operator==(const Value& a, const Value& b) {
    return a.kind_ == b.kind_ && a.is_negative_ == b.is_negative_ && a.bits_ == b.bits_ &&
           a.real_ == b.real_ && a.text_ == b.text_ && a.keys_ == b.keys_ && a.items_ == b.items_;
  }
  friend bool operator!=(const Value& a, const Value& b) { return !(a == b); }

 private:
  friend struct detail::ValueAccess;

  std::string as_label() const;

  /// For errors, which must stay short.
  std::string summary() const;

  [[noreturn]] void refuse(const std::string& expected) const;
  const Value& require(bool is_held, const char* expected) const;

  Kind kind_ = Kind::none;
  bool is_negative_ = false;
  bool is_float_ = false;
  bool is_narrow_ = false;   // See `ValueAccess::is_narrow`.
  std::uint32_t table_ = 0;  // See `ValueAccess::table`.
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

  /// Whether it comes from a script whose numbers have 32 bits. Text may then stand for an integer
  /// beyond those, and a real is too large for its last digits to be trusted.
  static bool is_narrow(const Value& value) noexcept { return value.is_narrow_; }
  static void set_narrow(Value& value) noexcept { value.is_narrow_ = true; }

  /// The number of a list or map in a Rewrite, or 0.
  static std::uint32_t table(const Value& value) noexcept { return value.table_; }
  static void set_table(Value& value, std::uint32_t number) noexcept { value.table_ = number; }

  static std::string label(const Value& key);
  static std::string summary(const Value& value);
};

/// From its two's complement.
Value integer_value(std::uint64_t bits, bool is_negative) noexcept;

/// The most lists and maps that may lie within each other in an event, its own fields included.
constexpr std::size_t deepest_value = 32;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/catalog/value.ipp"
#endif

EVENTSYS_END_HEADER
