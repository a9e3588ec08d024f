// What a frame's replayed raises came to. A program that makes one of them again is given that:
// whether it was stopped, and what the handlers wrote.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include "../wire/codec.hpp"

namespace ev {
namespace detail {

/// It keeps only raises that were stopped or are writable.
class RaiseResults : NonCopyable {
 public:
  using WriteArguments = Callback<void(Writer&)>;

  struct Result {
    std::uint64_t event;
    EventKey key;
    std::string given;    // The encoded arguments.
    std::string written;  // As the handlers left them. Empty unless it is writable.
    bool stopped;
  };

  RaiseResults();

  /// Empty if that is impossible.
  std::string encode(WriteArguments write);

  bool empty() const noexcept { return results_.empty(); }
  void add(Result result) { results_.push_back(std::move(result)); }
  void clear() noexcept { results_.clear(); }

  /// Takes the oldest result for these arguments, or else the oldest writable one of the event and
  /// key, since the program's arguments may be its own. False if there is neither.
  bool take(std::uint64_t event, EventKey key, WriteArguments write_given, Result& taken);

  /// A reader that stands at `written`.
  Reader& open(const Result& result);

 private:
  Writer writer_;
  Reader reader_;
  std::deque<Result> results_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "results.ipp"
#endif
