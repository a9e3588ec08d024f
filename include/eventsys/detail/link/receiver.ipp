// The bodies for receiver.hpp.
#pragma once

#include <exception>

#include "receiver.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Receiver::Receiver(const Port& port, Roster& roster, Outbox& outbox,
                                 PendingCalls& calls, const NamedEvents<LinkUse>& events,
                                 const WireLimits& limits)
    : reader(limits),
      port_(port),
      roster_(roster),
      outbox_(outbox),
      calls_(calls),
      events_(events) {
  reader.refuses_collisions = port.is_server() || !port.has_peers();  // A client trusts its server.
}

EVENTSYS_IMPL bool Receiver::handle(const Arrival& arrival) {
  if (arrival.kind == ArrivalKind::unserved) {
    const PendingCalls::Owned call = calls_.take(arrival.id);
    if (call) fail_call(*call, CallStatus::nobody_serving, "nobody serves it");
    return call != nullptr;
  }
  if (arrival.kind == ArrivalKind::joined) return join(arrival);
  if (arrival.kind != ArrivalKind::message) return roster_.note_end(arrival);
  const PeerId peer = arrival.peer();
  if (!roster_.has(peer) || !outbox_.backlogs.takes_more_from(peer)) return false;
  Head head;
  try {
    reader.load_message(arrival.bytes, arrival.size);
    head.read(reader);
    const LinkEntry* event = head.is_answer() ? nullptr : events_.find(head.name);
    check_address(arrival.address, head, event);
    if (head.is_answer()) return end_call(peer, head);
    if (head.type == MessageType::call) return serve(peer, head, event, arrival.reply_to.copy());
    if (event != nullptr && event->events.handle != nullptr) return accept(peer, head, *event);
    if (port_.is_server()) reader.require_whole();
    return ignore();
  } catch (const WireFault& fault) {
    roster_.blame(peer, LeaveReason::bad_message,
                  head.describe() + " could not be read: " + fault.what());
    return false;
  }
}

EVENTSYS_IMPL bool Receiver::join(const Arrival& arrival) {
  const PeerJoined joined = {arrival.peer(), arrival.address.copy(), arrival.bytes.copy()};
  if (!port_.is_server()) return roster_.has(joined.peer) && roster_.raise(joined.peer, joined);
  roster_.join(joined, arrival.size);
  if (!roster_.has(joined.peer)) return port_.is_open();
  try {
    outbox_.backlogs.add(joined.peer);
    if (for_latecomers.empty()) return roster_.raise(joined.peer, joined);
    RetainedValues values(port_, outbox_);
    for (const LinkEntry* event : std::vector<const LinkEntry*>(for_latecomers))
      values.take(*event);
    roster_.raise(joined.peer, joined);
    values.send_to(joined.peer);
  } catch (...) {
    roster_.blame_exception(joined.peer, "catching up");
  }
  return true;
}

EVENTSYS_IMPL bool Receiver::accept(PeerId peer, const Head& head, const LinkEntry& event) {
  try {
    Receipt receipt(port_, roster_, peer, head, event, reader, outbox_.writer);
    return pass_on(receipt);
  } catch (const WireFault&) {
    throw;
  } catch (...) {
    roster_.blame_exception(peer, "a listener of " + event.name);
    return true;
  }
}

EVENTSYS_IMPL bool Receiver::pass_on(Receipt& receipt) {
  receipt.handle();
  if (receipt.refusal != nullptr) ++refused;
  return receipt.was_let_in;
}

EVENTSYS_IMPL bool Receiver::end_call(PeerId peer, const Head& head) {
  const PendingCall* const pending = calls_.find(head.call);
  if (pending == nullptr || pending->peer != peer) return ignore();
  const PendingCalls::Owned call = calls_.take(head.call);
  const HandlingScope handling(*port_.bus.core(), port_.id(), peer, port_.catcher());
  CallStatus status = CallStatus::replied;
  std::string why;
  try {
    reader.require_whole();
    if (head.type != MessageType::reply) {
      status = read_failure(reader, why);
    } else if (port_.is_server() && !reader.is_all_finite()) {
      status = CallStatus::dropped;
      why = std::string("its reply was refused: ") + non_finite_refusal;
      ++refused;
    } else {
      call->read_results(reader);
    }
  } catch (const WireFault& fault) {
    status = CallStatus::dropped;
    why = "the reply to " + call->name + " could not be read: " + fault.what();
    roster_.blame(peer, LeaveReason::bad_message, why);
  } catch (const std::exception& error) {
    status = CallStatus::dropped;
    why = "the reply to " + call->name + " could not be read: " + error.what();
    port_.is_server() ? roster_.blame_exception(peer, "reading its reply to " + call->name)
                      : port_.drop(why);
  }
  try {
    status == CallStatus::replied ? call->end(status, why) : fail_call(*call, status, why);
  } catch (...) {
    roster_.blame_exception(peer, "the callback of " + call->name);
  }
  return true;
}

EVENTSYS_IMPL bool Receiver::serve(PeerId peer, const Head& head, const LinkEntry* event,
                                   const std::string& reply_to) {
  const std::string name = show_name(head.name);
  const auto fail = [&](Failure failure, const std::string& text) {
    const std::string unsent = outbox_.send_to_one(MessageKind::reply, reply_to, 0, peer, [&] {
      write_failure(outbox_.writer, head.call, failure, text_of(text));
    });
    if (!unsent.empty()) lose_reply("the reply to " + name + unsent);
  };
  const auto text_for_caller = [&](const char* text) {
    if (!port_.is_server()) return text;
    roster_.note_exception(peer, "a listener of " + name);
    return "an exception, which the server keeps to itself";
  };
  if (event == nullptr || event->calls.handle == nullptr) {
    fail(Failure::nobody_serving, "");
    return ignore();
  }
  Receipt receipt(port_, roster_, peer, head, *event, reader, outbox_.writer);
  try {
    if (!pass_on(receipt)) {
      if (receipt.refusal != nullptr) fail(Failure::dropped, receipt.refusal);
      return false;
    }
    const std::string unsent = outbox_.send_to_one(MessageKind::reply, reply_to, 0, peer, [] {});
    if (unsent.empty()) return true;
    const std::string why = lose_reply("the reply to " + name + unsent);
    fail(Failure::dropped, port_.is_server() ? "its reply could not be sent" : why);
  } catch (const WireFault& fault) {
    const std::string why = "a call of " + name + " could not be served: " + fault.what();
    fail(Failure::dropped, receipt.was_read ? lose_reply(why) : why);
    if (!receipt.was_read) roster_.blame(peer, LeaveReason::bad_message, why);
    return false;
  } catch (const std::exception& error) {
    fail(Failure::exception, text_for_caller(error.what()));
  } catch (...) {
    fail(Failure::exception, text_for_caller("something that is not a std::exception"));
  }
  return true;
}

EVENTSYS_IMPL std::string Receiver::lose_reply(std::string why) const {
  port_.drop(why);
  return why;
}

}  // namespace detail
}  // namespace ev
