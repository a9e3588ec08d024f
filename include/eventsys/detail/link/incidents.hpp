// What a server's clients have done wrong since its last poll, for the bus's error handler.
#pragma once

#include <cstddef>
#include <string>

#include "../../peer.hpp"

namespace ev {
namespace detail {

/// A peer, as an error names it.
std::string name_of(PeerId peer);

/// Keeps the first few, so that no client can fill the memory or the log.
class Incidents {
 public:
  /// `describe` gives a sentence without its full stop.
  template <class Describe>
  void add(Describe describe) noexcept {
    if (count_++ >= most_described) return;
    if_memory_allows([&] { report_ += (report_.empty() ? "" : " Also, ") + describe() + "."; });
  }

  /// Empty if there were none.
  std::string take_report();

 private:
  enum : std::size_t { most_described = 8 };

  std::string report_;
  std::size_t count_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "incidents.ipp"
#endif
