// The bodies for failure_text.hpp.
#pragma once

#include <cstddef>
#include <exception>

#include "failure_text.hpp"

namespace ev {
namespace detail {

constexpr std::size_t longest_failure_text = 1024;

EVENTSYS_IMPL Text failure_text(Text text) noexcept {
  if (text.size <= longest_failure_text) return text;
  text.size = longest_failure_text;
  while (text.size != 0 && (text.data[text.size] & 0xC0) == 0x80) --text.size;
  return text;
}

EVENTSYS_IMPL std::string exception_text() {
  try {
    throw;
  } catch (const std::exception& error) {
    return quote(failure_text(text_of(error.what())));
  } catch (...) {
    return "something that is not a std::exception";
  }
}

}  // namespace detail
}  // namespace ev
