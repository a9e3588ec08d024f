// An event or a call on its way from a peer to the listeners.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>

#include "events.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {

class Receipt : NonCopyable {
 public:
  Receipt(const Port& port, Roster& roster, PeerId peer, const Head& head, const LinkEntry& event,
          Reader& from, Writer& to)
      : reader(from),
        writer(to),
        call(head.call),
        port_(port),
        roster_(roster),
        event_(event),
        reception_(head.type == MessageType::call ? event.calls : event.events),
        peer_(peer),
        key_(head.key),
        handling_(*port.bus.core(), port.id(), peer) {}

  Reader& reader;
  Writer& writer;
  const std::uint64_t call;

  bool was_read = false;
  bool was_refused = false;
  bool was_let_in = false;

  void handle() { reception_.handle(*this); }

  /// Checks the values that were read. If true, raise them at `bus()` at once.
  template <class WriteArguments>
  bool let_in(const void* values, WriteArguments write_arguments) {
    // Missing fields were filled in, so the event may be far larger than its message. It counts as
    // what relaying or recording it would take.
    if (port_.is_server()) {
      write_head(writer, MessageType::event, 0, event_.name, key_);
      write_arguments(writer);
      if (!charge_growth(writer.bytes().size)) return false;
    }
    was_read = true;
    was_refused = reception_.guard && !ask_guard(values);
    if (was_refused) return false;
    handling_.import_next_raise();
    return was_let_in = true;
  }

  KeyedBus bus() const noexcept { return port_.bus.at(key_); }

 private:
  bool charge_growth(std::size_t size) const {
    if (size <= reader.size()) return true;
    const PeerLimits& limits = roster_.limits();
    if (size > limits.message_bytes) {
      throw WireFault(
          past_peer_limit("with its missing fields, it", "message_bytes", limits.message_bytes));
    }
    if (port_.charge_bytes(peer_, size - reader.size())) return true;
    roster_.blame(peer_, LeaveReason::flooding,
                  past_peer_limit("its rate", "bytes_per_second", limits.bytes_per_second));
    return false;
  }

  bool ask_guard(const void* values) const {
    const std::shared_ptr<const Guard> guard = reception_.guard;
    try {
      return (*guard)(peer_, key_, values) && port_.is_open() && roster_.has(peer_);
    } catch (const std::exception& error) {
      if (!port_.is_server()) throw;
      roster_.blame(peer_, LeaveReason::bad_message,
                    "the guard of " + event_.name + " threw: " + error.what());
      return false;
    }
  }

  const Port& port_;
  Roster& roster_;
  const LinkEntry& event_;
  const Reception& reception_;
  const PeerId peer_;
  const EventKey key_;
  const HandlingScope handling_;
};

}  // namespace detail
}  // namespace ev
