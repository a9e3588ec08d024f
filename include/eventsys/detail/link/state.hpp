// A link without its templates. Whoever calls in holds it by a shared_ptr, because any handler or
// callback may destroy the Link, the transport or the bus.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../../transport.hpp"
#include "calls.hpp"
#include "events.hpp"
#include "unhandled.hpp"

namespace ev {
namespace detail {

class LinkState : NonCopyable {
 public:
  LinkState(Bus& target, Transport& transport, const WireLimits& limits, std::size_t inbox_bytes,
            std::chrono::milliseconds timeout)
      : bus(target),
        call_timeout(timeout),
        inbox_(transport.inbox_),
        writer_(limits),
        reader_(limits),
        unhandled_(inbox_bytes) {
    if (inbox_->has_link_) {
      inbox_.reset(new Inbox);
      closed_ = true;
      bus.report("this transport already had a Link. Give each link a transport of its own.");
      return;
    }
    imported_depth(*bus.core());  // Its first use allocates.
    inbox_->has_link_ = true;
    const std::lock_guard<std::mutex> lock(inbox_->mutex_);
    inbox_->room_ = inbox_bytes;
    inbox_->largest_ = limits.bytes;
  }

  const WeakBus bus;
  const std::chrono::milliseconds call_timeout;
  Listener subscriptions;
  std::uint64_t ignored = 0;

  bool is_open() const noexcept { return !closed_ && bus.is_open(); }

  std::uint64_t dropped() const noexcept {
    const std::lock_guard<std::mutex> lock(inbox_->mutex_);
    return inbox_->drops_.total();
  }

  /// The event's entry. Null after reporting an error.
  template <class E>
  LinkEntry* entry() {
    static_cast<void>(CanTravel<E>());
    LinkEntry* found = events_.add<E>(bus);
    if (found != nullptr && found->call_address.empty()) {
      found->event_address = "event." + found->name;
      found->call_address = "call." + found->name;
    }
    return found;
  }

  /// False after reporting an error.
  bool listen(MessageKind kind, const std::string& address) {
    try {
      if (Transport* open = transport()) open->listen(kind, address.c_str());
      return true;
    } catch (const std::exception& error) {
      bus.report("a link cannot listen for " + address + ": " + error.what() + ".");
      return false;
    }
  }

  /// For a handler: gives the key of its raise, and false if that came in over a link.
  bool is_local_raise(EventKey& key) const noexcept {
    if (!is_open()) return false;
    key = current_key(*bus.core());
    return depth_of(*bus.core()) != imported_depth(*bus.core());
  }

  template <class WriteArguments>
  void share(const LinkEntry& event, EventKey key, WriteArguments write_arguments) {
    send(MessageKind::event, event.name, event.event_address, 0, [&] {
      write_head(writer_, MessageType::event, 0, event.name, key);
      write_arguments(writer_);
    });
  }

  /// Returns its id, or 0 if it ended at once.
  std::uint64_t start_call(const LinkEntry& event, PendingCalls::Owned call) {
    call->name = event.name;
    // No poll will follow. A callback that the destructor runs may not call again, or one that
    // always does would never let it finish.
    if (life_ == Life::over) fail_call(*call, CallStatus::link_closed, "its link is gone");
    if (life_ != Life::running) return 0;

    const std::uint64_t id = ++last_call_;
    call->why = send(MessageKind::call, event.name, event.call_address, id, [&] {
      write_head(writer_, MessageType::call, id, event.name, call->key);
      call->write_arguments(writer_);
    });
    if (!call->why.empty()) call->fate = CallStatus::dropped;
    call->deadline = call->why.empty() ? deadline_after(ticks_of(call->timeout)) : LinkClock::now();
    calls_.add(id, std::move(call));
    return id;
  }

  /// Returns once the call has ended.
  void call_and_wait(const LinkEntry& event, PendingCalls::Owned call) {
    call->blocks = true;
    const std::uint64_t id = start_call(event, std::move(call));
    while (const PendingCall* pending = calls_.find(id)) {
      // Each handler that a poll ran here might wait in its turn, without end.
      if (dispatches_ != 0) {
        wait_inside_handler(id);
      } else {
        wait(pending->deadline);
        dispatch();
      }
    }
  }

  /// A poll without its report of losses.
  std::size_t dispatch() {
    if (is_open() && !may_deliver(*bus.core(), "Link::poll")) return 0;
    ++dispatches_;
    const auto finish = finally([this] { --dispatches_; });
    // Read first, so that a reply which has come by this time beats its deadline.
    const LinkClock::time_point now = LinkClock::now();
    const std::uint64_t last_call = last_call_;
    pump(LinkClock::duration(0));

    std::size_t handled = 0;
    while (is_open() && !unhandled_.batch.empty()) handled += handle_taken();  // After a throw.
    const bool peer_closed = is_open() && take_batch();
    handled += handle_taken();

    if (peer_closed || !is_open()) return handled + close();
    for (; const PendingCalls::Owned call = calls_.take_due(now, last_call); ++handled)
      expire(*call);
    return handled;
  }

  void report_losses() {
    std::unique_lock<std::mutex> lock(inbox_->mutex_);
    if (inbox_->drops_.unreported() && can_report()) {
      const std::string report = inbox_->drops_.take_report();
      lock.unlock();
      bus.report(report);
      lock.lock();
    }
    if (inbox_->has_failure_to_report_ && closed_ && can_report()) {
      inbox_->has_failure_to_report_ = false;
      lock.unlock();
      bus.report("a link has closed for good: " + inbox_->why_closed_ + ".");
    }
  }

  /// Blocks until a poll has work or `until` has come.
  bool wait(LinkClock::time_point until) {
    for (bool pumped = false;; pumped = true) {
      const LinkClock::time_point now = LinkClock::now();
      const LinkClock::time_point due = calls_.next_deadline();
      if (transport() == nullptr || unhandled_.count() != 0 || due <= now || has_news())
        return true;
      if (until <= now && pumped) return false;
      pump(until <= now ? LinkClock::duration(0) : (due < until ? due : until) - now);
    }
  }

  /// Returns how many calls it ended. If a callback throws, the next close or poll ends the rest.
  std::size_t close() {
    if (!closed_) {
      closed_ = true;
      inbox_->close(bus.is_open() ? "it was closed" : "its bus is gone");
      if (inbox_->transport_ != nullptr) inbox_->transport_->close();
      subscriptions.disconnect_all();
    }
    const std::uint64_t last_call = last_call_;
    std::size_t ended = 0;
    for (; const PendingCalls::Owned call = calls_.take_oldest(last_call); ++ended) {
      end_as_closed(*call);
    }
    return ended;
  }

  /// For the Link's destructor.
  void abandon() noexcept {
    life_ = Life::ending;
    close();
    life_ = Life::over;
  }

 private:
  enum class Life { running, ending, over };

  Transport* transport() const noexcept { return is_open() ? inbox_->transport_ : nullptr; }

  bool can_report() const noexcept { return bus.is_open() && life_ == Life::running; }

  void pump(LinkClock::duration most) const {
    if (Transport* open = transport()) open->pump(most);
  }

  void end_as_closed(PendingCall& call) const {
    fail_call(call, CallStatus::link_closed, "the link is not open: " + inbox_->why_closed_);
  }

  bool has_news() const {
    const std::lock_guard<std::mutex> lock(inbox_->mutex_);
    return inbox_->has_news();
  }

  std::string drop(std::string reason) {
    inbox_->drop(1, reason);
    return reason;
  }

  /// Sends what `write` writes. If that fails, it counts a drop and returns the reason.
  template <class Write>
  std::string send(MessageKind kind, const std::string& name, const std::string& address,
                   std::uint64_t call, Write write) {
    try {
      if (Transport* open = transport()) {
        write();
        open->send(
            Outgoing{writer_.bytes().data, writer_.bytes().size, kind, address.c_str(), call});
      }
      return std::string();
    } catch (const std::exception& error) {
      return drop((kind == MessageKind::reply ? "the reply to " : "") + name +
                  " could not be sent: " + error.what());
    }
  }

  /// Moves what has arrived to the batch, which must be spent. True if no more will arrive.
  bool take_batch() {
    const std::lock_guard<std::mutex> lock(inbox_->mutex_);
    unhandled_.batch.take_from(inbox_->waiting_);
    inbox_->drops_.unseen = false;
    return inbox_->closed_;
  }

  /// Leaves what handlers' waits take meanwhile, so that a poll ends.
  std::size_t handle_taken() {
    std::size_t handled = 0;
    for (std::size_t left = unhandled_.count(); left != 0 && unhandled_.count() != 0 && is_open();
         --left) {
      if (handle(unhandled_.pop())) ++handled;
    }
    return handled;
  }

  /// One step towards the end of a blocking call. Other handlers and callbacks wait their turn, but
  /// calls are served while there is depth, since the peer may need one in order to reply.
  void wait_inside_handler(std::uint64_t id) {
    if (!is_open()) return static_cast<void>(close());
    const LinkClock::time_point now = LinkClock::now();
    pump(LinkClock::duration(0));
    sift_batch();
    const bool peer_closed = take_batch();
    sift_batch();

    const PendingCall* const call = calls_.find(id);
    if (call == nullptr || !is_open()) return;
    if (peer_closed) return end_as_closed(*calls_.take(id));
    if (call->deadline <= now) return expire(*calls_.take(id));
    if (unhandled_.has_call_aside() && depth_of(*bus.core()) < nesting_limit_of(*bus.core()) / 2) {
      handle(unhandled_.pop());
    } else if (!has_news()) {
      pump(call->deadline - now);
    }
  }

  /// Ends the blocking calls that the batch answers, and sets the rest aside.
  void sift_batch() {
    while (!unhandled_.batch.empty()) {
      const Arrival arrival = unhandled_.batch.pop();
      const Head head = head_of(arrival, reader_);
      const PendingCall* const call = head.is_answer() ? calls_.find(head.call) : nullptr;
      if (call != nullptr && call->blocks) {
        handle(arrival);
      } else if (!unhandled_.set_aside(arrival, head.type == MessageType::call)) {
        drop(inbox_was_full(inbox_->room_));
      }
    }
  }

  // Once users' code has run, a nested poll may have reused the arrival's and the reader's memory.
  bool handle(const Arrival& arrival) {
    if (arrival.unserved_call != 0) {
      const PendingCalls::Owned call = calls_.take(arrival.unserved_call);
      if (call) fail_call(*call, CallStatus::nobody_serving, "nobody serves it");
      return call != nullptr;
    }
    Head head;
    try {
      reader_.load_message(arrival.bytes, arrival.size);
      head.read(reader_);
      const LinkEntry* event = head.is_answer() ? nullptr : events_.find(head.name);
      check_address(arrival.address, head, event);
      if (head.is_answer()) return end_call(head);
      if (head.type == MessageType::call) return serve(head, event, arrival.reply_to.copy());
      if (event == nullptr || event->accept == nullptr) return ignore();
      const Importing importing(*bus.core());
      event->accept(reader_, bus.at(head.key));
      return true;
    } catch (const WireFault& fault) {
      drop(head.describe() + " could not be read: " + fault.what());
      return false;
    }
  }

  bool ignore() noexcept {
    ++ignored;
    return false;
  }

  bool end_call(const Head& head) {
    const PendingCalls::Owned call = calls_.take(head.call);
    if (!call) return ignore();
    CallStatus status = CallStatus::replied;
    std::string why;
    try {
      reader_.require_whole();
      if (head.type == MessageType::reply) {
        call->read_results(reader_);
      } else {
        status = read_failure(reader_, why);
      }
    } catch (const std::exception& error) {
      status = CallStatus::dropped;
      why = drop("the reply to " + call->name + " could not be read: " + error.what());
    }
    status == CallStatus::replied ? call->end(status, why) : fail_call(*call, status, why);
    return true;
  }

  bool serve(const Head& head, const LinkEntry* event, const std::string& reply_to) {
    const std::string name = show_name(head.name);
    const auto refuse = [&](Failure failure, const std::string& text) {
      send(MessageKind::reply, name, reply_to, 0,
           [&] { write_failure(writer_, head.call, failure, text_of(text)); });
    };
    if (event == nullptr || event->serve == nullptr) {
      refuse(Failure::nobody_serving, "");
      return ignore();
    }
    try {
      const Importing importing(*bus.core());
      event->serve(reader_, bus.at(head.key), writer_, head.call);
      const std::string unsent = send(MessageKind::reply, name, reply_to, 0, [] {});
      if (!unsent.empty()) refuse(Failure::dropped, unsent);
    } catch (const WireFault& fault) {
      refuse(Failure::dropped, drop("a call of " + name + " could not be served: " + fault.what()));
      return false;
    } catch (const std::exception& error) {
      refuse(Failure::exception, error.what());
    } catch (...) {
      refuse(Failure::exception, "something that is not a std::exception");
    }
    return true;
  }

  std::shared_ptr<Inbox> inbox_;
  NamedEvents<LinkUse> events_;
  Writer writer_;
  Reader reader_;
  Unhandled unhandled_;
  PendingCalls calls_;
  std::uint64_t last_call_ = 0;
  std::size_t dispatches_ = 0;  // Under way.
  bool closed_ = false;
  Life life_ = Life::running;
};

}  // namespace detail
}  // namespace ev
