// The bodies for foreign_errors.hpp.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>

#include "foreign_errors.hpp"

namespace ev {
namespace detail {

/// What a bus has printed.
struct PrintedErrors {
  enum : unsigned { most_per_second = 5 };

  std::int64_t second;  // Of the steady clock.
  unsigned in_that_second;
  std::uint64_t left_out;
};

EVENTSYS_COLD EVENTSYS_IMPL void report_foreign(Core& core, const std::string& message) {
  if (has_error_handler(core)) return report_message(&core, message);
  PrintedErrors& printed = open_state<PrintedErrors>(core);
  const std::int64_t second = std::chrono::duration_cast<std::chrono::seconds>(
                                  std::chrono::steady_clock::now().time_since_epoch())
                                  .count();
  if (second != printed.second) printed = PrintedErrors{second, 0, printed.left_out};
  if (printed.in_that_second == PrintedErrors::most_per_second) {
    ++printed.left_out;
    return;
  }
  ++printed.in_that_second;
  const std::string gap =
      printed.left_out != 0
          ? " Errors not shown before this one: " + decimal(printed.left_out) + "."
          : "";
  printed.left_out = 0;
  std::fprintf(stderr, "%s\n", Error(message + gap).what());
}

}  // namespace detail
}  // namespace ev
