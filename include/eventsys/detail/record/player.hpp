// The state behind a Replayer. Whoever calls in holds it by a shared_ptr, because a handler may
// destroy the replayer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <memory>
#include <string>

#include "../wire/handling.hpp"
#include "reader.hpp"
#include "typed.hpp"

namespace ev {
namespace detail {

class RecordingPlayer final : public LoopObserver,
                              public std::enable_shared_from_this<RecordingPlayer> {
 public:
  struct Tracked {
    void (*play)(Reader&, KeyedBus, RecordKind);
  };

  RecordingPlayer(Bus& target, std::istream& in, const WireLimits& limits)
      : bus(target), file(in, limits) {}

  const WeakBus bus;
  RecordingReader file;
  NamedEvents<Tracked> tracked;
  std::uint64_t skipped = 0;
  std::uint64_t checked = 0;

  void open() {
    try {
      file.read_header();
    } catch (const WireFault& fault) {
      return bus.report(fault.what());
    }
    if (!file.is_exact()) return;
    open_state<Handling>(*bus.core());  // Now, so that no event is lost for want of it.
    watching_ = observe(*bus.core(), *this, Interest::loop);
  }

  /// For the Replayer's destructor.
  void abandon() noexcept {
    abandoned_ = true;
    watching_.disconnect();
  }

  bool play_frame() {
    if (!bus.is_open()) return false;
    if (playing_) {
      bus.report(
          "play_frame was called by a handler of the frame that it plays. Call it from the main "
          "loop.");
      return false;
    }
    if (!may_deliver(*bus.core(), "play_frame")) return false;
    if (!interrupted_) {
      play_while([] { return true; });
      begin_frame();
    }
    interrupted_ = true;
    play_while([this] { return has_come(file.moment()); });
    interrupted_ = false;
    return frame_exists_;
  }

  void compare(std::uint64_t hash) {
    if (!file.is_exact()) return;
    play_while([this] { return hashes_.empty(); });
    std::uint64_t frame = frame_;
    if (hashes_.empty() && is_alive() && is_at_early_hash()) {
      hashes_.push_back(file.hash());
      has_next_ = false;
      frame = file.frames();
    }
    if (hashes_.empty()) return;
    const std::uint64_t recorded = hashes_.front();
    hashes_.pop_front();
    ++checked;
    if (hash == recorded || has_differed_ || !is_alive()) return;
    has_differed_ = true;
    bus.report("the replay differs from the recording in frame " + decimal(frame) +
               ": the state hash is " + show_hash(hash) + ", and was " + show_hash(recorded) +
               ". Look for input that is not tracked, or for state that depends on a clock or on "
               "chance.");
  }

 private:
  using Next = RecordingReader::Next;

  void on_raise_begin(const RaiseInfo& raise) noexcept override {
    if (raise.route == Route::timer) ++position_.firings;
  }
  void on_drain(Route route) noexcept override { position_.on_drain(route); }

  std::size_t on_loop_point(LoopPoint point) override {
    position_.on_point(point);
    if (!in_frame_ || point == loop_point::advancing) return 0;
    const std::shared_ptr<RecordingPlayer> held = shared_from_this();
    const InputSource source = point == loop_point::mailbox_drain ? InputSource::mailbox
                               : point == loop_point::link_poll   ? InputSource::link
                                                                  : InputSource::timer;
    std::size_t from_source = 0;
    play_while([&] {
      if (!is_due_at(point, file.moment())) return false;
      if (file.moment().source == source) ++from_source;
      return true;
    });
    return from_source;
  }

  bool is_due_at(LoopPoint point, const Moment& moment) const {
    // This is the last chance for whatever came before.
    if (point == LoopPoint::before_drain) return moment.drains <= position_.counts.drains;
    if (point == loop_point::before_advance) return moment.advances <= position_.counts.advances;

    if (depth_of(*bus.core()) > moment.depth) return false;
    if (point != loop_point::before_timer) return has_come(moment);
    return moment.source == InputSource::timer && moment.progress <= position_.firings &&
           has_come(moment);
  }

  /// Whether the loop has made the calls that preceded `moment`. It is not expected to call timers,
  /// a mailbox or a link if the bus has none.
  bool has_come(const Moment& moment) const {
    Core& core = *bus.core();
    if (moment.drains > position_.counts.drains) return false;
    if (moment.advances > position_.counts.advances && has_hook(core, Route::timer)) return false;
    const OpenLinks* const links = find_state<OpenLinks>(core);
    const bool has_source =
        moment.source == InputSource::mailbox
            ? has_hook(core, Route::mailbox)
            : moment.source == InputSource::link && links != nullptr && links->count != 0;
    return !has_source || moment.progress <= position_.progress_of(moment.source);
  }

  /// Whether the next frame starts with a hash that the loop has come to: one that was stored after
  /// `next_frame`, and before any input.
  bool is_at_early_hash() {
    if (in_frame_ || peek() != Next::hash) return false;
    const LoopCounts ahead = position_.counts.beyond(frame_counts_);
    return file.counts().drains <= ahead.drains && file.counts().advances <= ahead.advances;
  }

  void begin_frame() noexcept {
    // A loop may drain or advance before it calls `play_frame`, and that counts for this frame.
    position_.counts = position_.counts.beyond(frame_counts_);
    frame_counts_ = LoopCounts();
    frame_ = frames_ended_;
    hashes_.clear();
    in_frame_ = true;
    frame_exists_ = false;
  }

  /// At a frame's first input, forgets calls that the recorded loop did not make, so that one extra
  /// drain does not shift every later frame.
  void keep_in_step(const Moment& first) noexcept {
    LoopCounts& counts = position_.counts;
    if (counts.drains > first.drains) counts.drains = first.drains;
    if (counts.advances > first.advances) counts.advances = first.advances;
  }

  bool is_alive() const noexcept { return !abandoned_ && bus.is_open(); }

  /// Plays the events of the frame under way, up to the first for which `is_due` is false.
  template <class IsDue>
  void play_while(IsDue is_due) {
    const bool was_playing = playing_;
    playing_ = true;
    const auto stop = finally([this, was_playing] { playing_ = was_playing; });
    while (in_frame_ && is_alive()) {
      const Next next = peek();
      if (next == Next::event) {
        if (!frame_exists_) keep_in_step(file.moment());
        frame_exists_ = true;
        if (!is_due()) return;
      }
      has_next_ = false;
      if (next == Next::event) play_event();
      if (next == Next::hash) hashes_.push_back(file.hash());
      if (next == Next::frame_end) end_frame();
      if (next == Next::end) in_frame_ = false;
    }
  }

  void end_frame() noexcept {
    frame_counts_ = file.counts();
    ++frames_ended_;
    frame_exists_ = true;
    in_frame_ = false;
  }

  /// The record that is to be played next.
  Next peek() {
    if (has_next_) return next_;
    try {
      next_ = file.next();
    } catch (const WireFault& fault) {
      bus.report(fault.what());
      next_ = Next::end;
    }
    has_next_ = true;
    return next_;
  }

  void play_event() {
    const EventHead& event = file.event();
    const auto* entry = tracked.find(event.name);
    if (entry == nullptr) {
      ++skipped;
      return;
    }
    try {
      if (!event.has_peer) return entry->play(file.arguments(), bus.at(event.key), event.kind);
      const HandlingScope handling(*bus.core(), Handling::any_link, event.peer);
      if (event.kind == RecordKind::imported_raise) handling.import_next_raise();
      entry->play(file.arguments(), bus.at(event.key), event.kind);
    } catch (const WireFault& fault) {
      bus.report(entry->name + " in frame " + decimal(frame_) +
                 " of the recording does not fit this build's event: " + fault.what() +
                 ". Replay it with the declaration that recorded it.");
    }
  }

  ScopedConnection watching_;
  LoopPosition position_;
  Next next_ = Next::end;
  bool has_next_ = false;

  // Of the frame that `play_frame` last began.
  std::uint64_t frame_ = 0;
  LoopCounts frame_counts_ = {};      // As recorded. Known once its end has been read.
  std::deque<std::uint64_t> hashes_;  // Read, and yet to be compared.
  bool in_frame_ = false;             // Its end has yet to be read.
  bool frame_exists_ = false;
  bool interrupted_ = false;  // By an exception out of `play_frame`.

  std::uint64_t frames_ended_ = 0;
  bool has_differed_ = false;
  bool playing_ = false;
  bool abandoned_ = false;
};

}  // namespace detail
}  // namespace ev
