// An event or a call on its way from a peer to the listeners.
#pragma once

#include <cstddef>
#include <cstdint>

#include "events.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {

constexpr const char* non_finite_refusal = "it holds a number that is NaN or infinite";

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
        head_(head),
        handling_(*port.bus.core(), port.id(), peer, port.catcher(head.type == MessageType::call)) {
  }

  Reader& reader;
  Writer& writer;
  const std::uint64_t call;

  bool was_read = false;
  const char* refusal = nullptr;  // Why it was refused, for its sender.
  bool was_let_in = false;

  void handle() {
    head_.require_fields(reader, event_.fields);
    reception_.handle(*this);
  }

  /// Checks the values that were read. If true, raise them at `bus()` at once.
  template <class WriteArguments>
  bool let_in(const void* values, WriteArguments write_arguments) {
    // Missing fields were filled in, so the event may be far larger than its message. It counts as
    // what relaying or recording it would take, without the digest that a sender may leave out.
    if (port_.is_server()) {
      write_message(writer, MessageType::event, 0, event_.name, std::string(), head_.key,
                    write_arguments);
      if (!charge_growth(writer.bytes().size)) return false;
    }
    was_read = true;
    if (port_.is_server() && !is_safe()) return false;
    if (reception_.guard && !ask_guard(values)) {
      refusal = "its guard refused it";
      return false;
    }
    handling_.import_next_raise();
    return was_let_in = true;
  }

  KeyedBus bus() const noexcept { return port_.bus.at(head_.key); }

 private:
  bool charge_growth(std::size_t size) const;
  /// What a server checks unasked.
  bool is_safe();
  bool ask_guard(const void* values) const;

  const Port& port_;
  Roster& roster_;
  const LinkEntry& event_;
  const Reception& reception_;
  const PeerId peer_;
  const Head& head_;
  const HandlingScope handling_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "receipt.ipp"
#endif
