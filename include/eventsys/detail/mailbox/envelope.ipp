// The bodies for envelope.hpp.
#pragma once

#include "envelope.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void EndedMail::add(StoredEvent& stored) noexcept {
  if (stored.has_disposal()) {
    envelope_of(stored).ended = Envelope::Ended{stored.payload(), newest_};
    newest_ = &stored;
  }
  stored.discard();
}

EVENTSYS_IMPL void EndedMail::destroy(bool has_payload_blocks) noexcept {
  while (StoredEvent* const stored = newest_) {
    const Envelope::Ended ended = envelope_of(*stored).ended;
    newest_ = ended.next;
    if (const Destroy destructor = stored->destructor()) destructor(ended.payload);
    if (has_payload_blocks) ::operator delete(payload_block_of(*stored).memory);
  }
}

}  // namespace detail
}  // namespace ev
