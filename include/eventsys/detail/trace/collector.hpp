// The observer behind a Tracer. It feeds the ring, the totals and the chains of causes.
//
// Reading the clock is costly, so it is done once per raise and once per handler: a handler's
// time starts where its raise or the handler before it left off.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../extension/named_caller.hpp"
#include "../extension/weak_bus.hpp"
#include "causes.hpp"
#include "clock.hpp"
#include "ring.hpp"

namespace ev {
namespace detail {
namespace trace {

class Collector final : Observer, NonCopyable {
 public:
  explicit Collector(WeakBus bus) noexcept : bus_(std::move(bus)), totals_(places_) {}

  /// The bus must be open.
  void start(std::size_t capacity) {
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

  /// Gets the lines and functions that its texts lack, as `Symboliser::work` does.
  const Collector& look_up_names(bool waits = true) const {
    places_.look_up(waits);
    return *this;
  }

  /// For an observer that is attached after it. While it runs, that sees the same raises.
  bool is_running() const noexcept { return !out_of_memory_; }
  std::size_t depth() const noexcept { return depth_; }

  /// What led to the innermost raise under way.
  Cause cause_of_raise() { return cause_of(depth_ - 1); }

  const Ring& ring() const noexcept { return ring_; }
  const Totals& totals() const noexcept { return totals_; }
  Nanoseconds started() const noexcept { return started_; }

  /// Now, or the last moment seen if the recording is over.
  Nanoseconds ended() const noexcept {
    return watching_.connected() ? Clock<>(clock_).now() : clock_.latest();
  }

  /// A sentence for every output if the recording broke off, or nothing.
  std::string warning() const {
    return out_of_memory_ ? "Tracing stopped early, because memory ran out." : "";
  }

  /// The raises and handler calls under way, outermost first, as if they ended now.
  std::vector<Slice> unfinished() const {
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

  std::string causes() const {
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

 private:
  /// A raise under way, and the handler that it is calling.
  struct Frame {
    Step step;
    EventTotals* event;
    const void* caller;
    std::uint64_t post;
    Shared<Cause> chain;  // A direct raise gets one only when something is posted within it.
    Nanoseconds start;
    Nanoseconds handler_start;
    Nanoseconds nested;      // The part of the handler's time that its raises took.
    HandlerTotals* running;  // Null between handlers.
    bool heard;
  };

  const HandlerTotals* running() const noexcept {
    return depth_ != 0 ? frames_[depth_ - 1].running : nullptr;
  }

  /// A recording with holes would mislead, so it ends if memory runs out.
  template <class Action>
  EVENTSYS_INLINE void or_stop(const Action& action) noexcept {
    if (EVENTSYS_LIKELY(completes(action))) return;
    out_of_memory_ = true;
    watching_.disconnect();
  }

  void on_subscribe(const SubscriptionInfo& subscription) noexcept override {
    or_stop([&] { totals_.handler(subscription); });
  }

  EVENTSYS_FLATTEN void on_raise_begin(const RaiseInfo& raise) noexcept override {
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

  EVENTSYS_FLATTEN void on_handler_begin(const SubscriptionInfo& subscription) noexcept override {
    or_stop([&] {
      Frame& frame = frames_[depth_ - 1];
      frame.running = &totals_.handler(subscription);
      frame.running->timing.begin();
      frame.nested = 0;
      frame.heard = true;
    });
  }

  void on_handler_end(Outcome outcome) noexcept override {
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

  void on_raise_end(const RaiseInfo&, Outcome outcome) noexcept override {
    Frame& frame = frames_[--depth_];
    const Nanoseconds end = frame.handler_start;
    fill_raise(ring_.add(), frame, depth_, end, frame.heard ? ending_of(outcome) : Ending::unheard);
    frame.event->timing.end(end - frame.start);
    if (depth_ != 0) frames_[depth_ - 1].nested += end - frame.start;
    if (!frame.heard && frame.event->unheard++ == 0) note_first_unheard(frame, depth_);
    if (frame.chain.get() != nullptr) frame.chain = Shared<Cause>();
  }

  void on_post(const PostInfo& post) noexcept override {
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

  void on_post_end(std::uint64_t post) noexcept override { posts_.erase(post); }

  void on_drain(Route route) noexcept override { add_mark(Kind::drain, route); }

  static Ending ending_of(Outcome outcome) noexcept {
    return outcome == Outcome::passed    ? Ending::passed
           : outcome == Outcome::stopped ? Ending::stopped
                                         : Ending::threw;
  }

  // Slices are filled where they lie: copying one that was just built stalls the processor.
  EVENTSYS_INLINE static void fill(Slice& slice, Kind kind, std::size_t depth, Nanoseconds start,
                                   Nanoseconds end, Ending ending) noexcept {
    slice.start = start;
    slice.end = end;
    slice.post = 0;
    slice.depth = static_cast<std::uint32_t>(depth);
    slice.sender = 0;
    slice.kind = kind;
    slice.ending = ending;
  }

  EVENTSYS_INLINE static void fill_raise(Slice& slice, const Frame& frame, std::size_t at,
                                         Nanoseconds end, Ending ending) noexcept {
    fill(slice, Kind::raise, 2 * at, frame.start, end, ending);
    slice.event = frame.event;
    slice.post = frame.post;
    slice.key = frame.step.key;
    slice.route = frame.step.route;
  }

  EVENTSYS_INLINE static void fill_handler(Slice& slice, const Frame& frame, std::size_t at,
                                           Nanoseconds end, Ending ending) noexcept {
    fill(slice, Kind::handler, 2 * at + 1, frame.handler_start, end, ending);
    slice.handler = frame.running;
  }

  Slice& add_mark(Kind kind, Route route) noexcept {
    const Nanoseconds now = clock_.now();
    Slice& slice = ring_.add();
    fill(slice, kind, 2 * depth_, now, now, Ending::passed);
    slice.route = route;
    return slice;
  }

  /// The first cause of a chain. `frames` raises were under way when the step was taken.
  Cause cause_from_outside(const Step& step, const void* caller, std::size_t frames) const {
    Cause first(step, Shared<Cause>());
    const bool may_be_named = caller == nullptr && frames == 0 && bus_.is_open();
    const std::string* const name = may_be_named ? NamedCaller::current(*bus_.core()) : nullptr;
    // Placed now, since the caller's plugin may be gone by the time that anybody asks.
    first.call = name != nullptr ? places_.named(*name) : places_.of_call(caller);
    return first;
  }

  static Shared<Cause> share(Cause link) { return Shared<Cause>(new Cause(std::move(link))); }

  /// A step with all that led to it. `frames` raises were under way when it was taken.
  Cause cause_for(const Step& step, const void* caller, std::size_t frames) {
    if (step.by == nullptr) return cause_from_outside(step, caller, frames);
    Frame& outer = frames_[frames - 1];
    if (outer.chain.get() == nullptr) outer.chain = share(cause_of(frames - 1));
    make_room_in(outer.chain);
    return Cause(step, outer.chain);
  }

  Cause cause_of(std::size_t at) {
    const Frame& frame = frames_[at];
    return frame.chain.get() != nullptr ? *frame.chain : cause_for(frame.step, frame.caller, at);
  }

  EVENTSYS_COLD void add_frame() { frames_.emplace_back(); }

  EVENTSYS_COLD void note_first_unheard(Frame& frame, std::size_t at) noexcept {
    frame.event->first_unheard = frame.step;  // In case memory runs out.
    or_stop([&] {
      const Cause cause = cause_of(at);
      frame.event->first_unheard = cause.step;
      frame.event->first_unheard_call = cause.call;
    });
  }

  const WeakBus bus_;
  mutable CodePlaces places_;
  Ring ring_;
  Totals totals_;
  std::vector<Frame> frames_;  // The first `depth_` are in use.
  std::size_t depth_ = 0;
  OwningTable<Shared<Cause>> posts_;  // The pending ones, by id.
  Clock<> clock_;
  Nanoseconds started_ = 0;
  bool out_of_memory_ = false;
  ScopedConnection watching_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev
