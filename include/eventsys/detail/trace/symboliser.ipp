// The bodies for symboliser.hpp.
#pragma once

#include <cstdlib>

#include "../extension/text.hpp"
#include "symboliser.hpp"

#if EVENTSYS_HAS_SYMBOLISER
#include <sstream>
#endif

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL std::string CodePlace::text(Paths paths) const {
  const std::string where =
      !line.empty() ? line : printable(module) + (module.empty() ? "0x" : "+0x") + hex(offset, 1);
  return where.substr(hidden_part(where, paths)) + (function.empty() ? "" : " (" + function + ")");
}

EVENTSYS_IMPL std::string without_parameters(std::string function) {
  const std::string anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = function.find(anonymous)) != std::string::npos;)
    function.erase(at, anonymous.size());
  int depth = 0;
  for (std::size_t at = function.rfind(')') + 1; at-- != 0;) {
    depth += function[at] == ')' ? 1 : function[at] == '(' ? -1 : 0;
    if (depth == 0) return function.substr(0, at);
  }
  return function;
}

#if EVENTSYS_HAS_SYMBOLISER
EVENTSYS_IMPL std::uint64_t version_of(const std::string& path) noexcept {
  if (&os::file_status == nullptr) return 1;
  os::FileStatus file = {};
  if (os::file_status(os::FileStatus::from_working_directory, path.c_str(), 0,
                      os::FileStatus::with_inode_and_time, &file) != 0)
    return 0;
  return mix(mix(file.inode, file.modified_seconds), file.modified_nanoseconds) | 1;
}

EVENTSYS_IMPL void Symboliser::add(const Shared<CodePlace>& place) { waiting_.push_back(place); }

EVENTSYS_IMPL void Symboliser::work(bool waits) {
  while (!asked_.empty() || !waiting_.empty()) {
    if (asked_.empty()) ask();
    if (asked_.empty()) continue;
    if (!program_.read(waits)) return;
    take_answers();
  }
}

EVENTSYS_IMPL void Symboliser::ask() {
  const Shared<CodePlace> first = waiting_.front();
  std::vector<Shared<CodePlace>> batch;
  std::vector<Shared<CodePlace>> others;
  std::string offsets;
  for (const Shared<CodePlace>& place : waiting_) {
    const bool joins =
        place->module == first->module && place->version == first->version && batch.size() < 4096;
    (joins ? batch : others).push_back(place);
    if (joins) offsets += " 0x" + hex(place->offset, 1);
  }
  waiting_.swap(others);
  const char* const chosen = std::getenv("EVENTSYS_ADDR2LINE");
  const std::string program = chosen != nullptr ? chosen : "addr2line";
  if (program.empty() || first->version == 0 || version_of(first->module) != first->version) return;
  program_.start("DEBUGINFOD_URLS= " + Subprocess::shell_word(program) + " -a -f -i -C -e " +
                 Subprocess::shell_word(first->module) + offsets);
  asked_.swap(batch);
}

EVENTSYS_IMPL void Symboliser::take_answers() {
  const auto done = finally([this] { asked_.clear(); });
  std::istringstream answers(program_.output());
  std::size_t answered = 0;
  for (std::string function, line; std::getline(answers, function);) {
    if (function.compare(0, 2, "0x") == 0) {
      ++answered;
    } else if (std::getline(answers, line) && answered != 0 && answered <= asked_.size()) {
      note(*asked_[answered - 1], function, line.substr(0, line.find(" (discriminator")));
    }
  }
}

EVENTSYS_IMPL bool Symboliser::is_ours(const std::string& file) {
  const std::size_t name = file.rfind('/') + 1;
  return file.find("eventsys/detail/") != std::string::npos || file.substr(name) == "eventsys.h" ||
         (name >= 9 && file.compare(name - 9, 9, "eventsys/") == 0 &&
          file.rfind(".hpp") == file.size() - 4);
}

EVENTSYS_IMPL void Symboliser::note(CodePlace& place, const std::string& function,
                                    const std::string& line) {
  const std::size_t colon = line.rfind(':');
  const bool has_line =
      colon != std::string::npos && line[colon + 1] >= '1' && line[colon + 1] <= '9';
  if (place.is_call && (!place.line.empty() || !has_line || is_ours(line.substr(0, colon)))) return;
  if (function != "??") place.function = printable(without_parameters(function));
  if (place.is_call) place.line = printable(line);
}
#endif

}  // namespace trace
}  // namespace detail
}  // namespace ev
