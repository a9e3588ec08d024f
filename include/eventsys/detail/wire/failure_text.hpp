// The text of a failure, as it is sent or reported.
#pragma once

#include <string>

#include "../extension/text.hpp"

namespace ev {
namespace detail {

/// Its first 1,024 bytes at most, without a part of a character.
Text failure_text(Text text) noexcept;

/// The text of the exception that is being handled, cut short and safe to print.
std::string exception_text();

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "failure_text.ipp"
#endif
