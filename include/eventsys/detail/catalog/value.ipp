// The bodies for value.hpp.
#pragma once

#include "../../error.hpp"
#include "../../value.hpp"
#include "../fields/wire_name.hpp"
#include "wording.hpp"

namespace ev {

EVENTSYS_IMPL Value::Value(double number) noexcept : kind_(Kind::real), real_(number) {}

EVENTSYS_IMPL Value::Value(float number) noexcept
    : kind_(Kind::real), is_float_(true), real_(number) {}

EVENTSYS_IMPL Value::Value(std::string text) noexcept : kind_(Kind::text), text_(std::move(text)) {}

EVENTSYS_IMPL Value::Value(const char* text)
    : Value(text != nullptr ? Value(std::string(text)) : Value()) {}

EVENTSYS_IMPL Value& Value::operator=(const Value& other) { return *this = Value(other); }

EVENTSYS_IMPL Value Value::list(std::vector<Value> items) noexcept {
  Value made;
  made.kind_ = Kind::list;
  made.items_ = std::move(items);
  return made;
}

EVENTSYS_IMPL Value Value::map(std::vector<std::pair<Value, Value>> entries) {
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

EVENTSYS_IMPL bool Value::as_bool() const {
  return require(kind_ == Kind::boolean, "a boolean").bits_ != 0;
}

EVENTSYS_IMPL std::int64_t Value::as_int() const {
  const bool fits = kind_ == Kind::integer && (is_negative_ || bits_ <= INT64_MAX);
  return static_cast<std::int64_t>(require(fits, "a signed integer").bits_);
}

EVENTSYS_IMPL std::uint64_t Value::as_uint() const {
  return require(kind_ == Kind::integer && !is_negative_, "an unsigned integer").bits_;
}

EVENTSYS_IMPL double Value::as_real() const {
  if (kind_ != Kind::integer) return require(kind_ == Kind::real, "a number").real_;
  return is_negative_ ? static_cast<double>(as_int()) : static_cast<double>(bits_);
}

EVENTSYS_IMPL const std::string& Value::as_text() const {
  return require(kind_ == Kind::text, "text").text_;
}

EVENTSYS_IMPL const Value& Value::operator[](std::size_t position) const {
  if (position >= items_.size()) refuse("an item at position " + detail::decimal(position));
  return items_[position];
}

EVENTSYS_IMPL const Value& Value::operator[](const std::string& name) const {
  detail::Nearest nearest(name);
  for (std::size_t at = 0; at < keys_.size(); ++at) {
    if (keys_[at].kind_ == Kind::text && keys_[at].text_ == name) return items_[at];
  }
  for (const Value& key : require(kind_ == Kind::map, "a map").keys_) {
    if (key.kind_ == Kind::text) nearest.consider(key.text_);
  }
  detail::fail(Error(nearest.error("this Value has no field")));
}

EVENTSYS_IMPL std::string Value::to_string() const {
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

EVENTSYS_IMPL std::string Value::as_label() const {
  return kind_ == Kind::text ? detail::show_name(detail::text_of(text_)) : to_string();
}

EVENTSYS_IMPL std::string Value::summary() const {
  return kind_ == Kind::list  ? "a list of " + detail::decimal(items_.size())
         : kind_ == Kind::map ? "a map of " + detail::decimal(items_.size())
         : text_.size() > 40  ? "text of " + detail::decimal(text_.size()) + " bytes"
                              : to_string();
}

EVENTSYS_IMPL void Value::refuse(const std::string& expected) const {
  const char* const label = kind_ == Kind::real ? "the real number " : "";  // 2.0 prints as 2.
  detail::fail(
      Error("expected " + expected + " in this Value, but found " + label + summary() + "."));
}

EVENTSYS_IMPL const Value& Value::require(bool is_held, const char* expected) const {
  if (!is_held) refuse(expected);
  return *this;
}

namespace detail {

EVENTSYS_IMPL std::string ValueAccess::label(const Value& key) { return key.as_label(); }

EVENTSYS_IMPL std::string ValueAccess::summary(const Value& value) { return value.summary(); }

EVENTSYS_IMPL Value integer_value(std::uint64_t bits, bool is_negative) noexcept {
  return is_negative ? Value(static_cast<std::int64_t>(bits)) : Value(bits);
}

}  // namespace detail
}  // namespace ev
