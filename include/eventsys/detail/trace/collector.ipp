// The bodies for collector.hpp.
#pragma once

#include <utility>

#include "../extension/named_caller.hpp"
#include "collector.hpp"

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL Collector::Collector(WeakBus bus) noexcept : bus_(std::move(bus)), totals_(places_) {}

EVENTSYS_IMPL void Collector::start(std::size_t capacity) {
  Core& core = *bus_.core();
  ring_.allocate(capacity);
  for (const Channel* channel : channels_of(core)) {
    for_each_listener(core, *channel, [this](const ListenerInfo& each) {
      if (!is_expired(each)) totals_.handler(each);
    });
  }
  started_ = clock_.now();
  watching_ = observe(core, *this, Interest::handlers);
}

EVENTSYS_IMPL std::string Collector::warning() const {
  return out_of_memory_ ? "Tracing stopped early, because memory ran out." : "";
}

EVENTSYS_IMPL std::vector<Slice> Collector::unfinished() const {
  const Nanoseconds now = ended();
  std::vector<Slice> slices;
  for (std::size_t at = 0; at < depth_; ++at) {
    slices.emplace_back();
    fill_raise(slices.back(), frames_[at], at, now, Ending::unfinished);
    if (frames_[at].running == nullptr) continue;
    slices.emplace_back();
    fill_handler(slices.back(), frames_[at], at, now, Ending::unfinished);
  }
  return slices;
}

EVENTSYS_IMPL std::string Collector::causes() const {
  if (out_of_memory_) return warning() + "\n";
  if (!watching_.connected() || running() == nullptr) return "No traced handler is running.\n";
  std::size_t first = depth_ - 1;
  while (frames_[first].chain.get() == nullptr && frames_[first].step.by != nullptr) --first;
  const Frame& start = frames_[first];
  const Cause origin = start.chain.get() != nullptr
                           ? *start.chain
                           : cause_from_outside(start.step, start.caller, first);
  look_up_names();
  std::string text = "In " + running()->description() + ", because of\n";
  for (std::size_t at = depth_ - 1; at != first; --at)
    text += "  " + sentence(frames_[at].step, nullptr) + "\n";
  return text + lines_for(&origin);
}

EVENTSYS_IMPL void Collector::on_subscribe(const SubscriptionInfo& subscription) noexcept {
  or_stop([&] { totals_.handler(subscription); });
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void Collector::on_raise_begin(const RaiseInfo& raise) noexcept {
  or_stop([&] {
    if (EVENTSYS_UNLIKELY(depth_ == frames_.size())) add_frame();
    Frame& frame = frames_[depth_];
    // What was put aside is due to whoever posted it, not to whoever drains.
    const bool is_immediate = raise.route == Route::direct || raise.route == Route::retained;
    const HandlerTotals* by = is_immediate ? running() : nullptr;
    if (is_immediate) {
      frame.event = &totals_.count_edge(by, raise.event, raise.route);
    } else {
      frame.event = &totals_.event(raise.event);
      if (const Shared<Cause>* chain = posts_.find(raise.post)) frame.chain = *chain;
    }
    frame.step = Step{frame.event, by, raise.key, raise.route, 0};
    frame.caller = raise.caller;
    frame.post = raise.post;
    frame.heard = false;
    frame.event->timing.begin();
    ++depth_;
    frame.start = frame.handler_start = clock_.now();
  });
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void Collector::on_handler_begin(
    const SubscriptionInfo& subscription) noexcept {
  or_stop([&] {
    Frame& frame = frames_[depth_ - 1];
    frame.running = &totals_.handler(subscription);
    frame.running->timing.begin();
    frame.nested = 0;
    frame.heard = true;
  });
}

EVENTSYS_IMPL void Collector::on_handler_end(Outcome outcome) noexcept {
  const Nanoseconds now = clock_.now();
  Frame& frame = frames_[depth_ - 1];
  fill_handler(ring_.add(), frame, depth_ - 1, now, ending_of(outcome));
  HandlerTotals& handler = *frame.running;
  handler.timing.end(now - frame.handler_start);
  handler.own += now - frame.handler_start - frame.nested;
  if (outcome == Outcome::stopped) ++handler.stops;
  if (outcome == Outcome::threw) ++handler.throws;
  frame.handler_start = now;
  frame.running = nullptr;
}

EVENTSYS_IMPL void Collector::on_raise_end(const RaiseInfo&, Outcome outcome) noexcept {
  Frame& frame = frames_[--depth_];
  const Nanoseconds end = frame.handler_start;
  fill_raise(ring_.add(), frame, depth_, end, frame.heard ? ending_of(outcome) : Ending::unheard);
  frame.event->timing.end(end - frame.start);
  if (depth_ != 0) frames_[depth_ - 1].nested += end - frame.start;
  if (!frame.heard && frame.event->unheard++ == 0) note_first_unheard(frame, depth_);
  if (frame.chain.get() != nullptr) frame.chain = Shared<Cause>();
}

EVENTSYS_IMPL void Collector::on_post(const PostInfo& post) noexcept {
  or_stop([&] {
    // A send is announced inside the drain, but was made elsewhere.
    const bool is_send = post.route == Route::mailbox;
    const HandlerTotals* by = is_send ? nullptr : running();
    const EventTotals& event = totals_.count_edge(by, post.event, post.route);
    const Step step = {&event, by, post.key, post.route, post.sender};
    posts_.add(post.id, share(cause_for(step, post.caller, depth_)));

    Slice& slice = add_mark(Kind::post, post.route);
    if (is_send) slice.start = slice.end = post.sent_at > started_ ? post.sent_at : started_;
    slice.event = &event;
    slice.post = post.id;
    slice.key = post.key;
    slice.sender = post.sender;
  });
}

EVENTSYS_IMPL void Collector::on_post_end(std::uint64_t post) noexcept { posts_.erase(post); }

EVENTSYS_IMPL Ending Collector::ending_of(Outcome outcome) noexcept {
  return outcome == Outcome::passed    ? Ending::passed
         : outcome == Outcome::stopped ? Ending::stopped
                                       : Ending::threw;
}

EVENTSYS_IMPL Slice& Collector::add_mark(Kind kind, Route route) noexcept {
  const Nanoseconds now = clock_.now();
  Slice& slice = ring_.add();
  fill(slice, kind, 2 * depth_, now, now, Ending::passed);
  slice.route = route;
  return slice;
}

EVENTSYS_IMPL Cause Collector::cause_from_outside(const Step& step, const void* caller,
                                                  std::size_t frames) const {
  Cause first(step, Shared<Cause>());
  const bool may_be_named = caller == nullptr && frames == 0 && bus_.is_open();
  const std::string* const name = may_be_named ? NamedCaller::current(*bus_.core()) : nullptr;
  // Placed now, since the caller's plugin may be gone by the time that anybody asks.
  first.call = name != nullptr ? places_.named(*name) : places_.of_call(caller);
  return first;
}

EVENTSYS_IMPL Shared<Cause> Collector::share(Cause link) {
  return Shared<Cause>(new Cause(std::move(link)));
}

EVENTSYS_IMPL Cause Collector::cause_for(const Step& step, const void* caller, std::size_t frames) {
  if (step.by == nullptr) return cause_from_outside(step, caller, frames);
  Frame& outer = frames_[frames - 1];
  if (outer.chain.get() == nullptr) outer.chain = share(cause_of(frames - 1));
  make_room_in(outer.chain);
  return Cause(step, outer.chain);
}

EVENTSYS_COLD EVENTSYS_IMPL void Collector::add_frame() { frames_.emplace_back(); }

EVENTSYS_COLD EVENTSYS_IMPL void Collector::note_first_unheard(Frame& frame,
                                                               std::size_t at) noexcept {
  frame.event->first_unheard = frame.step;  // In case memory runs out.
  or_stop([&] {
    const Cause cause = cause_of(at);
    frame.event->first_unheard = cause.step;
    frame.event->first_unheard_call = cause.call;
  });
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
