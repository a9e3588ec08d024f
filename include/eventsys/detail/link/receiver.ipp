// The bodies for receiver.hpp.
#pragma once

#include <exception>

#include "receiver.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Receiver::Receiver(const Port& port, Roster& roster, Outbox& outbox,
                                 PendingCalls& calls, const WireLimits& limits)
    : reader(limits), port_(port), roster_(roster), outbox_(outbox), calls_(calls) {}

EVENTSYS_IMPL bool Receiver::handle(const Arrival& arrival) {
  if (arrival.kind == ArrivalKind::unserved) {
    const PendingCalls::Owned call = calls_.take(arrival.id);
    if (call) fail_call(*call, CallStatus::nobody_serving, "nobody serves it");
    return call != nullptr;
  }
  if (arrival.kind != ArrivalKind::message) return roster_.note(arrival);
  const PeerId peer = arrival.peer();
  if (!roster_.has(peer)) return false;
  Head head;
  try {
    reader.load_message(arrival.bytes, arrival.size);
    head.read(reader);
    const LinkEntry* event = head.is_answer() ? nullptr : events.find(head.name);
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

EVENTSYS_IMPL bool Receiver::pass_on(Receipt& receipt) {
  receipt.handle();
  if (receipt.was_refused) ++refused;
  return receipt.was_let_in;
}

EVENTSYS_IMPL bool Receiver::end_call(PeerId peer, const Head& head) {
  const PendingCall* const pending = calls_.find(head.call);
  if (pending == nullptr || pending->peer != peer) return ignore();
  const PendingCalls::Owned call = calls_.take(head.call);
  const HandlingScope handling(*port_.bus.core(), port_.id(), peer);
  CallStatus status = CallStatus::replied;
  std::string why;
  try {
    reader.require_whole();
    if (head.type == MessageType::reply) {
      call->read_results(reader);
    } else {
      status = read_failure(reader, why);
    }
  } catch (const std::exception& error) {
    status = CallStatus::dropped;
    why = "the reply to " + call->name + " could not be read: " + error.what();
    roster_.blame(peer, LeaveReason::bad_message, why);
  }
  status == CallStatus::replied ? call->end(status, why) : fail_call(*call, status, why);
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
  if (event == nullptr || event->calls.handle == nullptr) {
    fail(Failure::nobody_serving, "");
    return ignore();
  }
  Receipt receipt(port_, roster_, peer, head, *event, reader, outbox_.writer);
  try {
    if (!pass_on(receipt)) {
      fail(Failure::dropped, "its guard refused it");
      return false;
    }
    const std::string unsent = outbox_.send_to_one(MessageKind::reply, reply_to, 0, peer, [] {});
    if (!unsent.empty()) fail(Failure::dropped, lose_reply("the reply to " + name + unsent));
  } catch (const WireFault& fault) {
    const std::string why = "a call of " + name + " could not be served: " + fault.what();
    fail(Failure::dropped, receipt.was_read ? lose_reply(why) : why);
    if (!receipt.was_read) roster_.blame(peer, LeaveReason::bad_message, why);
    return false;
  } catch (const std::exception& error) {
    fail(Failure::exception, error.what());
  } catch (...) {
    fail(Failure::exception, "something that is not a std::exception");
  }
  return true;
}

EVENTSYS_IMPL std::string Receiver::lose_reply(std::string why) const {
  port_.is_server() ? port_.drop_unreported() : port_.drop(why);
  return why;
}

}  // namespace detail
}  // namespace ev
