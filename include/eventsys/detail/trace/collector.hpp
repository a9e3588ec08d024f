// The observer behind a Tracer. It feeds the ring, the totals and the chains of causes.
//
// Reading the clock is costly, so it is done once per raise and once per handler: a handler's
// time starts where its raise or the handler before it left off.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../extension/weak_bus.hpp"
#include "causes.hpp"
#include "clock.hpp"
#include "ring.hpp"

namespace ev {
namespace detail {
namespace trace {

class Collector final : Observer, NonCopyable {
 public:
  explicit Collector(WeakBus bus) noexcept;

  /// The bus must be open.
  void start(std::size_t capacity);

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

  /// Leaves what such an observer has done since the innermost raise began out of its time, and out
  /// of its first handler's.
  void restart_raise_time() noexcept {
    Frame& frame = frames_[depth_ - 1];
    frame.start = frame.handler_start = clock_.now();
  }

  const Ring& ring() const noexcept { return ring_; }
  const Totals& totals() const noexcept { return totals_; }
  Nanoseconds started() const noexcept { return started_; }

  /// Now, or the last moment seen if the recording is over.
  Nanoseconds ended() const noexcept {
    return watching_.connected() ? Clock<>(clock_).now() : clock_.latest();
  }

  /// A sentence for every output if the recording broke off, or nothing.
  std::string warning() const;

  /// The raises and handler calls under way, outermost first, as if they ended now.
  std::vector<Slice> unfinished() const;

  std::string causes() const;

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

  void on_subscribe(const SubscriptionInfo& subscription) noexcept override;
  void on_raise_begin(const RaiseInfo& raise) noexcept override;
  void on_handler_begin(const SubscriptionInfo& subscription) noexcept override;
  void on_handler_end(Outcome outcome) noexcept override;
  void on_raise_end(const RaiseInfo&, Outcome outcome) noexcept override;
  void on_post(const PostInfo& post) noexcept override;
  void on_post_end(std::uint64_t post) noexcept override;

  void on_drain(Route route) noexcept override { add_mark(Kind::drain, route); }

  static Ending ending_of(Outcome outcome) noexcept;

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

  Slice& add_mark(Kind kind, Route route) noexcept;

  /// The first cause of a chain. `frames` raises were under way when the step was taken.
  Cause cause_from_outside(const Step& step, const void* caller, std::size_t frames) const;

  static Shared<Cause> share(Cause link);

  /// A step with all that led to it. `frames` raises were under way when it was taken.
  Cause cause_for(const Step& step, const void* caller, std::size_t frames);

  Cause cause_of(std::size_t at) {
    const Frame& frame = frames_[at];
    return frame.chain.get() != nullptr ? *frame.chain : cause_for(frame.step, frame.caller, at);
  }

  void add_frame();
  void note_first_unheard(Frame& frame, std::size_t at) noexcept;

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

#if !defined(EVENTSYS_COMPILED)
#include "collector.ipp"
#endif
