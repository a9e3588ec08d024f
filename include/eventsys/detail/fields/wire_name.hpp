// The names under which events travel and are exposed.
#pragma once

#include <cstddef>
#include <string>

#include "../extension/text.hpp"

namespace ev {
namespace detail {

constexpr std::size_t longest_wire_name = 128;

/// Whether this is words of letters, digits, `_` and `-`, joined by single dots. Such a name is
/// safe in a NATS subject, a file name and a terminal.
bool is_wire_name(Text name) noexcept;

std::string wire_name_rule();

/// A name as it is, or else quoted and cut short.
std::string show_name(Text name);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "wire_name.ipp"
#endif
