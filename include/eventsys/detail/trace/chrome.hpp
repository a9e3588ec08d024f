// Writes the timeline in Chrome's Trace Event Format, which Perfetto reads.
//
// Slices are "B" and "E" pairs. With "X", a raise and its only handler would have the same start
// and length, and nothing would say which holds which.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "values.hpp"

namespace ev {
namespace detail {
namespace trace {

class ChromeTrace : NonCopyable {
 public:
  /// `values` may be null.
  ChromeTrace(const Collector& collector, const FieldValues* values);

  std::string text() &&;

 private:
  struct Border {
    const Slice* slice;
    bool is_start;
  };

  void visit_backwards(const Slice& slice);
  void leave_down_to(std::uint32_t depth);

  /// Leaves the object open for more members.
  void open(const char* phase, const Slice& slice, Nanoseconds time);

  void write_start(const Slice& slice);
  void write_end(const Slice& slice);
  void write_arrows(const Slice& slice);
  void write_arrow_end(const char* phase, const Slice& slice, std::uint64_t id);

  const Collector& collector_;
  const FieldValues* const values_;
  const ShortPlaces places_;
  const std::vector<Slice> unfinished_;
  std::vector<const Slice*> entered_;
  std::vector<Border> borders_;            // Newest first.
  OwningTable<std::uint64_t> deliveries_;  // By post.
  OwningTable<std::uint64_t> next_arrow_;  // By post.
  OwningTable<bool> named_tracks_;
  std::uint64_t arrows_ = 0;
  std::string json_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "chrome.ipp"
#endif
