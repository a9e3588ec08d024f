// What a message says of its event's fields: a few bytes for each, as docs/formats.md defines them.
// Each message has its own, since any may be lost, and NATS has no connection to agree on.
#pragma once

#include <string>

#include "../wire/layout.hpp"

namespace ev {
namespace detail {

class FieldDigest {
 public:
  FieldDigest() = default;
  explicit FieldDigest(Layout layout);

  /// Empty if the event has no named field.
  const std::string& bytes() const noexcept { return bytes_; }

  /// Throws a WireFault unless each field that both ends have at one position has one name.
  void require_agreement(Text theirs) const {
    if (EVENTSYS_UNLIKELY(!theirs.is(bytes_)) && !theirs.is(last_agreed_)) compare(theirs);
  }

 private:
  void compare(Text theirs) const;

  Layout layout_;
  std::string bytes_;
  mutable std::string last_agreed_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "field_digest.ipp"
#endif
