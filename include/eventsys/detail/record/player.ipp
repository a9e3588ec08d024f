// The bodies for player.hpp.
#pragma once

#include "../extension/loop_points.hpp"
#include "../wire/handling.hpp"
#include "player.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RecordingPlayer::RecordingPlayer(Bus& target, std::istream& in,
                                               const WireLimits& limits)
    : bus(target), file(in, limits) {}

EVENTSYS_IMPL void RecordingPlayer::open() {
  try {
    file.read_header();
  } catch (const WireFault& fault) {
    return bus.report(fault.what());
  }
  if (!file.is_exact()) return;
  open_state<Handling>(*bus.core());  // Now, so that no event is lost for want of it.
  watching_ = observe(*bus.core(), *this, Interest::loop);
}

EVENTSYS_IMPL bool RecordingPlayer::play_frame() {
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

EVENTSYS_IMPL void RecordingPlayer::compare(std::uint64_t hash) {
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

EVENTSYS_IMPL std::size_t RecordingPlayer::on_loop_point(LoopPoint point) {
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

EVENTSYS_IMPL bool RecordingPlayer::is_due_at(LoopPoint point, const Moment& moment) const {
  // This is the last chance for whatever came before.
  if (point == LoopPoint::before_drain) return moment.drains <= position_.counts.drains;
  if (point == loop_point::before_advance) return moment.advances <= position_.counts.advances;

  if (depth_of(*bus.core()) > moment.depth) return false;
  if (point != loop_point::before_timer) return has_come(moment);
  return moment.source == InputSource::timer && moment.progress <= position_.firings &&
         has_come(moment);
}

EVENTSYS_IMPL bool RecordingPlayer::has_come(const Moment& moment) const {
  Core& core = *bus.core();
  if (moment.drains > position_.counts.drains) return false;
  if (moment.advances > position_.counts.advances && has_hook(core, Route::timer)) return false;
  const LinkCounts* const links = find_state<LinkCounts>(core);
  const bool has_source =
      moment.source == InputSource::mailbox
          ? has_hook(core, Route::mailbox)
          : moment.source == InputSource::link && links != nullptr && links->open != 0;
  return !has_source || moment.progress <= position_.progress_of(moment.source);
}

EVENTSYS_IMPL bool RecordingPlayer::is_at_early_hash() {
  if (in_frame_ || peek() != Next::hash) return false;
  const LoopCounts ahead = position_.counts.beyond(frame_counts_);
  return file.counts().drains <= ahead.drains && file.counts().advances <= ahead.advances;
}

EVENTSYS_IMPL void RecordingPlayer::begin_frame() noexcept {
  // A loop may drain or advance before it calls `play_frame`, and that counts for this frame.
  position_.counts = position_.counts.beyond(frame_counts_);
  frame_counts_ = LoopCounts();
  frame_ = frames_ended_;
  hashes_.clear();
  in_frame_ = true;
  frame_exists_ = false;
}

EVENTSYS_IMPL void RecordingPlayer::keep_in_step(const Moment& first) noexcept {
  LoopCounts& counts = position_.counts;
  if (counts.drains > first.drains) counts.drains = first.drains;
  if (counts.advances > first.advances) counts.advances = first.advances;
}

EVENTSYS_IMPL void RecordingPlayer::end_frame() noexcept {
  frame_counts_ = file.counts();
  ++frames_ended_;
  frame_exists_ = true;
  in_frame_ = false;
}

EVENTSYS_IMPL RecordingPlayer::Next RecordingPlayer::peek() {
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

EVENTSYS_IMPL void RecordingPlayer::play_event() {
  const EventHead& event = file.event();
  const auto* entry = tracked.find(event.name);
  if (entry == nullptr) {
    ++skipped;
    return;
  }
  try {
    if (!event.has_peer) return entry->play(file.arguments(), bus.at(event.key), event.kind);
    const HandlingScope handling(*bus.core(), any_link, event.peer);
    if (event.kind == RecordKind::imported_raise) handling.import_next_raise();
    entry->play(file.arguments(), bus.at(event.key), event.kind);
  } catch (const WireFault& fault) {
    bus.report(entry->name + " in frame " + decimal(frame_) +
               " of the recording does not fit this build's event: " + fault.what() +
               ". Replay it with the declaration that recorded it.");
  }
}

}  // namespace detail
}  // namespace ev
