// The bodies for player.hpp.
#pragma once

#include <algorithm>
#include <new>

#include "../extension/foreign_errors.hpp"
#include "../extension/loop_points.hpp"
#include "../wire/failure_text.hpp"
#include "player.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RecordingPlayer::RecordingPlayer(Bus& target, std::istream& in,
                                               const WireLimits& limits)
    : bus(target), file(in, limits), tracked(bus, file), lineage_(core()) {}

EVENTSYS_IMPL void RecordingPlayer::open() {
  try {
    file.read_header();
  } catch (const WireFault& fault) {
    return bus.report(fault.what());
  }
  lineage_.is_before_version_3 = file.version() < 3;
  // Now, so that no event is lost for want of them.
  open_state<BeingPlayed>(core());
  open_state<PeerBoard>(core());
  watching_ = observe(core(), *this, Interest::input);
}

EVENTSYS_IMPL bool RecordingPlayer::play_frame() {
  if (!bus.is_open()) return false;
  if (playing_) {
    bus.report(
        "play_frame was called by a handler of the frame that it plays. Call it from the main "
        "loop.");
    return false;
  }
  if (lacked_memory_) throw std::bad_alloc();
  if (!may_deliver(core(), "play_frame")) return false;
  if (has_begun_ && !interrupted_) {
    play_while([] { return true; });
    begin_frame();
  }
  has_begun_ = interrupted_ = true;
  play_while([this] { return position().has_come(core(), file.moment()); });
  interrupted_ = false;
  if (!frame_exists_) stand_down();
  return frame_exists_;
}

EVENTSYS_IMPL void RecordingPlayer::compare(std::uint64_t hash) {
  if (file.version() == 1) return;
  if (has_begun_) play_while([this] { return hashes_.empty(); });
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

EVENTSYS_IMPL void RecordingPlayer::on_raise_begin(const RaiseInfo& raise) noexcept {
  const bool repeats = lineage_.repeats(raise.route, raise.post, depth_of(core()) - 1);
  const bool is_input = !repeats && tracked.is_recorded(tracked.find(raise.event.id));
  if (!completes([&] { lineage_.begin_raise(raise.route, repeats, is_input); }))
    run_out_of_memory();
}

EVENTSYS_IMPL void RecordingPlayer::on_post(const PostInfo& post) noexcept {
  const bool repeats = lineage_.repeats(details_of(post)) || tracked.is_being_played(post.event.id);
  if (repeats && !completes([&] { lineage_.add_repeated_post(post.id); })) run_out_of_memory();
}

EVENTSYS_IMPL std::size_t RecordingPlayer::on_loop_point(LoopPoint point, std::size_t delivered) {
  const std::shared_ptr<RecordingPlayer> held = shared_from_this();
  if (has_begun_) play_what_came_before(point);
  if (!is_alive()) return delivered;
  position().on_point(core(), point);
  const InputSource ended = LoopPosition::ended_by(point);
  if (ended == InputSource::program) return delivered;

  std::ptrdiff_t& surplus = position().phase(ended).surplus;
  if (ended == InputSource::link) surplus = 0;
  if (has_begun_) play_while([this] { return position().is_at(core(), file.moment()); });
  const std::ptrdiff_t count = static_cast<std::ptrdiff_t>(delivered) + surplus;
  surplus = 0;
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

EVENTSYS_IMPL void RecordingPlayer::play_what_came_before(LoopPoint point) {
  const bool knows_mailbox_drains = file.version() >= 3;
  std::uint64_t LoopCounts::* const calls =
      point == LoopPoint::before_drain                             ? &LoopCounts::drains
      : point == loop_point::before_advance                        ? &LoopCounts::advances
      : point == loop_point::mailbox_drain && knows_mailbox_drains ? &LoopCounts::mailbox_drains
                                                                   : nullptr;
  if (calls != nullptr)
    play_while([&] { return file.moment().counts.*calls <= position().counts.*calls; });
}

EVENTSYS_IMPL bool RecordingPlayer::take_raise(const RaiseInfo& raise, bool& stopped) {
  const bool is_direct = raise.route == Route::direct;
  if ((is_direct && tracked.is_being_played(raise.event.id)) ||
      lineage_.repeats(raise.route, raise.post, depth_of(core()))) {
    return false;
  }
  const std::shared_ptr<RecordingPlayer> held = shared_from_this();
  const Entry* const entry = input_of(raise.event.id);
  if (entry == nullptr) return false;
  --position().phase(source_of(raise.route)).surplus;
  play_in_place_of(*entry, false);
  stopped = is_direct && tracked.answer(*entry, raise);
  return true;
}

EVENTSYS_IMPL bool RecordingPlayer::take_post(std::uint64_t event) {
  if (tracked.is_being_played(event) || lineage_.repeats_within(depth_of(core()))) return false;
  const std::shared_ptr<RecordingPlayer> held = shared_from_this();
  const Entry* const entry = input_of(event);
  if (entry != nullptr) play_in_place_of(*entry, true);
  return entry != nullptr;
}

EVENTSYS_IMPL bool RecordingPlayer::precede(const Upcoming& next) {
  const InputSource source = source_of(next.route);
  position().phase(source).is_under_way = true;  // A nested one may have ended meanwhile.
  if (!has_begun_ || !in_frame_) return false;
  const bool repeats = next.event == 0 || lineage_.repeats_mail(next.marks) ||
                       lineage_.repeats(next.route, next.post, 0);
  if (!repeats && tracked.is_recorded(tracked.find(next.event))) return false;  // See `take_raise`.
  const std::shared_ptr<RecordingPlayer> held = shared_from_this();
  return play_while([&] {
    return file.moment().source == source && position().is_at(core(), file.moment(), repeats);
  });
}

EVENTSYS_IMPL void RecordingPlayer::stand_down() noexcept {
  watching_.disconnect();
  if (!bus.is_open()) return;
  lineage_.stop();
  PeerBoard* const board = find_state<PeerBoard>(core());
  if (board != nullptr && board->replayed == &peers_) board->replayed = nullptr;
}

EVENTSYS_IMPL void RecordingPlayer::run_out_of_memory() noexcept {
  lacked_memory_ = true;
  stand_down();
}

EVENTSYS_IMPL const RecordingPlayer::Entry* RecordingPlayer::input_of(std::uint64_t event) {
  const Entry* const entry = tracked.find(event);
  if (entry == nullptr) return nullptr;
  if (!tracked.is_recorded(entry) && in_frame_) peek();  // Its declaration may be next.
  return tracked.is_recorded(entry) && is_alive() ? entry : nullptr;
}

EVENTSYS_IMPL void RecordingPlayer::play_in_place_of(const Entry& entry, bool is_post) {
  bool was_played = false;
  play_while([&] {
    const bool is_event = next_ == Next::event;
    if (was_played || (is_post && is_event && !file.event().is_post())) return false;
    was_played = is_event && tracked.next() == &entry;
    return position().is_at(core(), file.moment());
  });
}

EVENTSYS_IMPL bool RecordingPlayer::is_at_early_hash() {
  if ((has_begun_ && in_frame_) || peek() != Next::hash) return false;
  const LoopCounts ahead = position().counts.beyond(frame_counts_);
  return file.counts().drains <= ahead.drains && file.counts().advances <= ahead.advances;
}

EVENTSYS_IMPL void RecordingPlayer::begin_frame() noexcept {
  // A loop may drain or advance before it calls `play_frame`, and that counts for this frame.
  position().counts = position().counts.beyond(frame_counts_);
  frame_counts_ = LoopCounts();
  frame_ = frames_ended_;
  hashes_.clear();
  tracked.end_frame();
  in_frame_ = true;
  frame_exists_ = false;
}

EVENTSYS_IMPL void RecordingPlayer::keep_in_step(const Moment& first) noexcept {
  LoopCounts& counts = position().counts;
  counts.drains = (std::min)(counts.drains, first.counts.drains);
  counts.advances = (std::min)(counts.advances, first.counts.advances);
  if (file.version() < 3) return;
  counts.mailbox_drains = (std::min)(counts.mailbox_drains, first.counts.mailbox_drains);
}

EVENTSYS_IMPL bool RecordingPlayer::play_while(Callback<bool()> is_due) {
  const bool was_playing = playing_;
  playing_ = true;
  const auto stop = finally([this, was_playing] { playing_ = was_playing; });
  bool has_played = false;
  while (in_frame_ && is_alive()) {
    const Next next = peek();
    if (next == Next::event || next == Next::peer) {
      if (!frame_exists_ && frame_ != 0) keep_in_step(file.moment());
      frame_exists_ = true;
      if (!is_due()) break;
      has_played = true;
    }
    has_next_ = false;
    if (next == Next::event) play_event();
    if (next == Next::peer) play_peer();
    if (next == Next::hash) hashes_.push_back(file.hash());
    if (next == Next::frame_end) end_frame();
    if (next == Next::end) in_frame_ = false;
    has_played = has_played || next == Next::end;  // The error handler may have run.
  }
  return has_played;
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
    for (next_ = file.next(); next_ == Next::declaration || next_ == Next::moment;
         next_ = file.next()) {
      if (next_ == Next::declaration) tracked.note_declaration();
    }
  } catch (const WireFault& fault) {
    bus.report(fault.what());
    next_ = Next::end;
  }
  has_next_ = true;
  return next_;
}

EVENTSYS_IMPL void RecordingPlayer::play_event() {
  const Entry* const entry = tracked.next();
  if (entry == nullptr) {
    ++skipped;
    return;
  }
  const Moment& moment = file.moment();
  LoopPosition::Phase& phase = position().phase(moment.source);
  const bool is_delivery = !file.event().is_post() && moment.depth == phase.depth;
  if (is_delivery || moment.source == InputSource::link) ++phase.surplus;

  const Catcher catcher = moment.catcher;
  try {
    tracked.play(*entry);
  } catch (const WireFault& fault) {
    bus.report(entry->name + " in frame " + decimal(frame_) +
               " of the recording does not fit this build's event: " + fault.what() +
               ". Replay it with the declaration that recorded it.");
  } catch (...) {
    if (catcher == Catcher::program) throw;
    if (catcher == Catcher::caller || !bus.is_open()) return;
    report_foreign(core(), "a listener of " + entry->name + " threw " + exception_text() +
                               " in frame " + decimal(frame_) + " of a server's recording.");
  }
}

EVENTSYS_IMPL void RecordingPlayer::play_peer() {
  const PeerChange change = file.peer();
  if (change.server >= peers_.size()) peers_.resize(change.server + 1);
  std::vector<PeerId>& peers = peers_[change.server];
  change.is_present ? peers.push_back(change.peer) : void(erase_peer(peers, change.peer));
  if (watching_.connected()) find_state<PeerBoard>(core())->replayed = &peers_;
  announce_peer(core(), change);
}

}  // namespace detail
}  // namespace ev
