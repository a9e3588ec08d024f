// The bodies for state.hpp.
#pragma once

#include <algorithm>
#include <exception>
#include <utility>

#include "../extension/loop_points.hpp"
#include "../extension/ticks.hpp"
#include "state.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL LinkState::LinkState(Bus& target, Transport& transport, const WireLimits& limits,
                                   std::size_t inbox_bytes, std::chrono::milliseconds timeout,
                                   const PeerLimits& peer_limits)
    : port(target, transport, limits.bytes, inbox_bytes, peer_limits),
      bus(port.bus),
      roster(port, calls, peer_limits),
      outbox(port, roster, events, limits),
      receiver(port, roster, outbox, calls, events, limits),
      call_timeout(timeout),
      unhandled_(inbox_bytes) {}

EVENTSYS_IMPL PeerStatus LinkState::status(PeerId peer) const noexcept {
  if (!is_open() || !roster.has(peer)) return PeerStatus();
  PeerStatus known = port.status(peer);
  known.backlog_bytes = port.send_backlog(peer) + outbox.order.bytes_held_for(peer);
  return known;
}

EVENTSYS_IMPL void LinkState::listen(LinkEntry& event, MessageKind kind, void (*handle)(Receipt&),
                                     Guard guard) {
  if (!guard) return bus.report("a null guard cannot check " + event.name + ".");
  // The old guard's captures die here, and may own the Link.
  const std::shared_ptr<LinkState> held = shared_from_this();
  event.reception_of(kind).guard = std::shared_ptr<const Guard>(new Guard(std::move(guard)));
  listen(event, kind, handle);
}

EVENTSYS_IMPL void LinkState::listen(LinkEntry& event, MessageKind kind,
                                     void (*handle)(Receipt&)) const {
  Reception& reception = event.reception_of(kind);
  if (reception.handle != nullptr) return;
  try {
    port.listen(kind, reception.address);
    reception.handle = handle;
  } catch (const std::exception& error) {
    bus.report("a link cannot listen for " + reception.address + ": " + error.what() + ".");
  }
}

EVENTSYS_IMPL bool LinkState::is_valid(const Audience& audience, const std::string& event) const {
  if (!Outbox::is_null(audience)) return true;
  bus.report("a null predicate cannot choose the audience of " + event + ".");
  return false;
}

EVENTSYS_IMPL void LinkState::catch_up(LinkEntry& event, void (*collect)(RetainedValues&)) {
  if (event.collect != nullptr) return;
  if (std::count(receiver.for_latecomers.begin(), receiver.for_latecomers.end(), &event) == 0) {
    receiver.for_latecomers.push_back(&event);
  }
  event.collect = collect;
  const std::vector<PeerId> peers = roster.present();
  if (peers.empty()) return;
  RetainedValues values(port, outbox);
  values.take(event);
  for (const PeerId peer : peers) values.send_to(peer);
}

EVENTSYS_IMPL bool LinkState::drop(PeerId peer, const std::string& why) {
  if (!is_open() || !port.has_peers()) return false;
  if (std::vector<PeerId>* const replayed = roster.listing.replayed())
    return erase_peer(*replayed, peer);
  outbox.order.release_for(peer);
  return roster.expel(peer, LeaveReason::dropped, why);
}

EVENTSYS_IMPL std::uint64_t LinkState::start_call(const LinkEntry& event,
                                                  PendingCalls::Owned call) {
  call->name = event.name;
  // No poll will follow. A callback that the destructor runs may not call again, or one that
  // always does would never let it finish.
  if (life_ == Life::over) fail_call(*call, CallStatus::link_closed, "its link is gone");
  if (life_ != Life::running) return 0;

  const std::uint64_t id = ++last_call_;
  send_call(event, id, *call);
  call->deadline = call->why.empty() ? deadline_after(ticks_of(call->timeout)) : LinkClock::now();
  calls.add(id, std::move(call));
  return id;
}

EVENTSYS_IMPL void LinkState::call_and_wait(const LinkEntry& event, PendingCalls::Owned call) {
  call->blocks = true;
  const std::uint64_t id = start_call(event, std::move(call));
  while (const PendingCall* pending = calls.find(id)) {
    // Each handler that a poll ran here might wait in its turn, without end.
    if (dispatches_ != 0) {
      wait_inside_handler(id);
    } else {
      wait(pending->deadline);
      at_work([this] { return dispatch(); });
    }
  }
}

EVENTSYS_IMPL std::size_t LinkState::poll() {
  if (roster.is_asking_hook()) return 0;
  std::size_t handled = 0;
  if (bus.is_open()) {  // Also once closed, since a replay's link may stay open longer.
    const Hold hold(*bus.core());
    handled = announce_point(*bus.core(), loop_point::link_poll);
  }
  return handled + at_work([this] {
           const std::size_t dispatched = dispatch();
           report([this] { return roster.incidents.take_report(); });
           report([this] { return port.take_drops(); });
           report([this] { return port.take_failure(); });
           return dispatched;
         });
}

EVENTSYS_IMPL bool LinkState::wait(LinkClock::time_point until) {
  // It pumps at least once, since a transport without a thread keeps its connections alive there.
  for (bool pumped = false;; pumped = true) {
    const LinkClock::time_point now = LinkClock::now();
    const LinkClock::time_point due = calls.next_deadline();
    const bool has_work = !port.has_transport() || unhandled_.count() != 0 || due <= now ||
                          roster.has_departures() || port.has_news();
    const bool is_over = has_work || until <= now;
    if (is_over && pumped) return has_work;
    pump(is_over ? LinkClock::duration(0) : (due < until ? due : until) - now);
  }
}

EVENTSYS_IMPL std::size_t LinkState::close() {
  outbox.order.release_all();
  roster.listing.leave();
  if (port.close()) subscriptions.disconnect_all();
  return at_work([this] { return end_all_calls(); });
}

EVENTSYS_IMPL std::size_t LinkState::end_all_calls() {
  const std::uint64_t last_call = last_call_;
  std::size_t ended = 0;
  for (; const PendingCalls::Owned call = calls.take_oldest(last_call); ++ended) {
    end_as_closed(*call);
  }
  return ended;
}

EVENTSYS_IMPL void LinkState::abandon() noexcept {
  life_ = Life::ending;
  close();
  life_ = Life::over;
}

EVENTSYS_IMPL std::size_t LinkState::at_work(Callback<std::size_t()> work) const {
  if (!bus.is_open() || port.id() == no_link) return work();
  const Hold hold(*bus.core());
  const LinkAtWork scope(*bus.core(), port.id(), port.catcher());
  return work();
}

EVENTSYS_IMPL void LinkState::pump(LinkClock::duration most) {
  outbox.order.release_calls();
  if (!port.has_peers()) return port.pump(most);
  port.flush();  // What it holds back would hide a confirmation.
  outbox.backlogs.look();
  port.pump(most);
  outbox.backlogs.review(LinkClock::now());
}

EVENTSYS_IMPL void LinkState::send_call(const LinkEntry& event, std::uint64_t id,
                                        PendingCall& call) {
  if (call.peer == PeerId::none && port.has_peers()) {
    call.peer = port.is_server() ? current_peer() : PeerId::server;
  }
  if (!roster.has(call.peer)) {
    const bool is_named = call.peer != PeerId::none;
    call.fate = is_named ? CallStatus::link_closed : CallStatus::nobody_serving;
    call.why = is_named ? "its peer is not connected" : "a server must name the peer, with to()";
    return;
  }
  const std::string unsent =
      outbox.send_to_one(MessageKind::call, event.calls.address, id, call.peer, [&] {
        write_message(outbox.writer, MessageType::call, id, event.name, event.fields.bytes(),
                      call.key, [&call](Writer& writer) { call.write_arguments(writer); });
      });
  if (unsent.empty()) return;
  call.fate = CallStatus::dropped;
  port.drop(call.why = event.name + unsent);
}

EVENTSYS_IMPL std::size_t LinkState::dispatch() {
  if (is_open() && !may_deliver(*bus.core(), "Link::poll")) return 0;
  ++dispatches_;
  const auto finish = finally([this] { --dispatches_; });
  // Read first, so that a reply which has come by this time beats its deadline.
  const LinkClock::time_point now = LinkClock::now();
  const std::uint64_t last_call = last_call_;
  pump(LinkClock::duration(0));

  std::size_t handled = 0;
  while (is_open() && !unhandled_.batch.empty()) handled += handle_taken();  // After a throw.
  const bool was_last_batch = is_open() && port.take_arrivals(unhandled_.batch);
  handled += handle_taken();

  if (was_last_batch || roster.has_lost_server() || !is_open()) return handled + close();
  for (; const PendingCalls::Owned call = calls.take_due(now, last_call); ++handled) {
    roster.end_unanswered(*call, &expire);
  }
  outbox.order.release_calls();
  port.flush();
  return handled;
}

EVENTSYS_IMPL void LinkState::end_as_closed(PendingCall& call) const {
  fail_call(call, CallStatus::link_closed, "the link is not open: " + port.why_closed());
}

EVENTSYS_IMPL std::size_t LinkState::handle_taken() {
  std::size_t handled = 0;
  for (std::size_t left = unhandled_.count();; --left) {
    if (roster.has_departures()) handled += roster.announce_departures();
    if (left == 0 || unhandled_.count() == 0 || !is_open()) return handled;
    if (receiver.handle(unhandled_.pop())) ++handled;
  }
}

EVENTSYS_IMPL void LinkState::wait_inside_handler(std::uint64_t id) {
  if (!is_open()) return static_cast<void>(close());
  const LinkClock::time_point now = LinkClock::now();
  pump(LinkClock::duration(0));
  sift_batch();
  const bool was_last_batch = port.take_arrivals(unhandled_.batch);
  sift_batch();

  const PendingCall* const call = calls.find(id);
  if (call == nullptr || !is_open()) return;
  if (was_last_batch) return end_as_closed(*calls.take(id));
  if (call->deadline <= now) return expire(*calls.take(id));
  if (!roster.has(call->peer)) return end_blocking_calls("it was dropped");
  if (unhandled_.has_call_aside() && depth_of(*bus.core()) < nesting_limit_of(*bus.core()) / 2) {
    receiver.handle(unhandled_.pop());
  } else if (!port.has_news()) {
    pump(call->deadline - now);
  }
}

EVENTSYS_IMPL void LinkState::sift_batch() {
  while (!unhandled_.batch.empty()) {
    const Arrival arrival = unhandled_.batch.pop();
    const Head head = head_of(arrival, receiver.reader);
    const PendingCall* const call = head.is_answer() ? calls.find(head.call) : nullptr;
    if (arrival.ends_peer()) end_blocking_calls(printable(arrival.bytes));
    if (call != nullptr && call->blocks) {
      receiver.handle(arrival);
    } else if (!unhandled_.set_aside(arrival, head.type == MessageType::call)) {
      port.drop(inbox_was_full(port.room()));
    }
  }
}

EVENTSYS_IMPL void LinkState::end_blocking_calls(const std::string& why) {
  while (const PendingCalls::Owned call = calls.take_blocking()) {
    fail_call(*call, CallStatus::link_closed, peer_has_left(why));
  }
}

}  // namespace detail
}  // namespace ev
