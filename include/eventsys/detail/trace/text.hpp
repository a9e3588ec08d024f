// Numbers and users' text in the tracer's outputs. Nothing here depends on a locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../../event_key.hpp"

namespace ev {
namespace detail {
namespace trace {

using Nanoseconds = std::int64_t;

/// `number / 1000`, with three decimals.
std::string thousandths(std::int64_t number);

/// Whether a file is named with its directories.
enum class Paths { whole, left_out };

/// How many bytes at the start of a path are left out.
std::size_t hidden_part(const std::string& path, Paths paths) noexcept;

/// "1 call" or "2 calls".
std::string counted(std::uint64_t count, const char* noun);

/// A key does not know if it was signed. Small negative ones are likelier than the very largest.
std::string key_text(EventKey key);

/// `text` as valid UTF-8, with each control character and stray byte spelled `\xNN`. All text from
/// outside passes through this as it is recorded, so writers only escape their own syntax.
std::string printable(const std::string& text);

std::string json_string(const std::string& printable_text);

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "text.ipp"
#endif
