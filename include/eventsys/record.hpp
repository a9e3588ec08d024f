// Records chosen events to a stream, and plays them back frame by frame.
//
//   std::ofstream out("bug.rec", std::ios::binary);
//   ev::Recorder recorder(bus, out);
//   recorder.track<Key>();
//   while (running) { read_input(); update(); recorder.check(hash()); recorder.next_frame(); }
//
//   std::ifstream in("bug.rec", std::ios::binary);
//   ev::Replayer replayer(bus, in);
//   replayer.track<Key>();
//   while (replayer.play_frame()) { update(); replayer.check(hash()); }
//
// fields.hpp says what an event needs. Errors go to the bus's error handler.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>
#include <cstdint>
#include <istream>
#include <memory>
#include <ostream>
#include <string>

// First, since an error about an event lists each include that led to its check.
#include "detail/fields/describe.hpp"
#include "detail/typed/checks.hpp"
// The rest.
#include "bus.hpp"
#include "detail/record/player.hpp"
#include "detail/record/typed.hpp"
#include "detail/record/writer.hpp"
#include "fields.hpp"
#include "wire.hpp"

namespace ev {

/// The type of `ev::exact`.
struct Exact {
  // It has no default constructor, so that `{}` as a Recorder's third argument means WireLimits.
  explicit constexpr Exact(std::nullptr_t) {}
};

/// May be passed to a Recorder, and changes nothing: every recording is exact.
constexpr Exact exact{nullptr};

/// Writes each tracked event before any listener can stop or change it: raises as raises and posts
/// as posts, and between which of the frame's drains and advances each came. What a tracked event's
/// handlers raise, post, mail or schedule is left out, because a replay repeats it. It also writes
/// who the peers of the bus's servers are. The stream must outlive the recorder; the bus need not.
///
/// An event that a link or a call's callback brings is written even inside a tracked handler. An
/// open recorder observes its bus, which adds a cost to each raise, but none for each handler. A
/// handler may destroy the bus or the recorder.
class Recorder {
 public:
  /// Writes the header. A file must be open in binary mode.
  Recorder(Bus& bus, std::ostream& out, const WireLimits& limits = WireLimits());
  Recorder(Bus& bus, std::ostream& out, Exact, const WireLimits& limits = WireLimits())
      : Recorder(bus, out, limits) {}

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Closes. It cannot throw, so it prints to stderr any error that has not been reported.
  ~Recorder();

  /// Records `E` from now on, at every key. May be repeated. It is an error if `E` holds an
  /// unordered container, whose order no replay could keep.
  template <class E>
  void track() {
    static_cast<void>(detail::CanTravel<E>());
    using Event = detail::Bare<E>;
    writer_.track(bus_, detail::TypeOf<Event>::value, detail::WireName<Event>::get(),
                  &detail::Wire<Event>::layout, &detail::Wire<Event>::write_payload);
  }

  /// Stores a hash of the program's state, for `Replayer::check`. Where a
  /// macro is named `check`, as in Unreal, write `(recorder.check)(hash)`.
  void(check)(std::uint64_t state_hash) { add_hash(state_hash); }

  /// Ends the frame, even an empty one, and flushes.
  void next_frame();

  /// Flushes the stream, and reports a failed write or an event that was past the limits. After a
  /// failed write the recording stops, and each later flush says so.
  void flush();

  /// Marks the recording as complete, flushes, and stops using the stream. May be repeated.
  void close() {
    if (end()) report_fault();
  }

 private:
  void add_hash(std::uint64_t state_hash);
  bool end() noexcept;
  void report_fault();

  detail::WeakBus bus_;
  detail::RecordingWriter writer_;
  ScopedConnection watching_;
  std::string reported_;
  bool open_ = true;
};

/// Plays the tracked events of a recording of any version, in memory that does not grow with its
/// length. The stream must outlive the replayer; the bus need not. A handler may destroy the bus or
/// the replayer.
///
/// Input is what the recorder wrote. It is played at the place where it came:
/// - The loop's raise or post: in `play_frame` or, if it followed a drain or advance, at the end of
///   that call.
/// - One by start-up code: where that code makes it again, or else in the first `play_frame`.
/// - One by the handler of an untracked post, timer or mail: where that handler makes it again, or
///   else between the same deliveries. If only some such input is made again, its order may differ.
/// - A timer or a mailbox's post: as a raise in the same advance or drain, between the same
///   deliveries.
/// - A link's event or call, PeerJoined or PeerLeft: as a raise in the same poll, with the recorded
///   `current_peer()`. An exception that a link caught is caught again: a served call's silently,
///   and a server's with a report.
///
/// Input waits for such a call only if the bus has timers, a mailbox or an open link. If the call
/// never comes, the input is played before the frame's next drain or advance, by the next
/// `play_frame`, or by a `check` that reads ahead for its hash. The call that plays input counts it
/// in its result, and is the one from which errors and handlers' exceptions come.
class Replayer {
 public:
  /// Reads the header. An unreadable stream, another kind of file and a newer version are errors.
  Replayer(Bus& bus, std::istream& in, const WireLimits& limits = WireLimits());
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  ~Replayer();

  /// Plays `E` when the recording holds it. May be repeated. Until `play_frame` returns false, an
  /// `E` that the recorder would have written comes from the file alone, whoever makes it again.
  /// Such a raise returns the recorded event's result, and gets what the handlers wrote to that. Up
  /// to 16 MiB of a frame's results are kept for this. An `E` that the recorder did not track is
  /// left alone.
  template <class E>
  void track() {
    static_cast<void>(detail::CanTravel<E>());
    using Event = detail::Bare<E>;
    player_->tracked.add(detail::TypeOf<Event>::value, detail::WireName<Event>::get(),
                         detail::replayed_type<Event>());
  }

  /// Plays the next frame's events. False if no frame was left. Events after the last whole frame
  /// count as one more frame.
  ///
  /// Some input came during or after a drain, advance or poll of its frame.
  /// That input is played by the same call of the replay's loop, and not here. So replay with the
  /// loop that recorded, and call this before any of those.
  ///
  /// An event that does not fit its declaration is an error, and is passed over. After that, or an
  /// exception from a handler, the next call goes on with the same frame. A damaged, repeated or
  /// missing piece of the file, or a record past the limits, is an error that ends the playing.
  bool play_frame();

  /// Compares with the hash that `Recorder::check` stored at this place in the frame, if it stored
  /// one. The first difference is an error that names its frame; later ones are not reported.
  /// Call it at the end of the frame, or in the same places as the recorder's.
  void(check)(std::uint64_t state_hash) { compare(state_hash); }

  /// How many calls of `check` found a stored hash. Zero means that nothing was verified.
  std::uint64_t checked() const noexcept { return player_->checked; }

  /// How many events were passed over because they are not tracked.
  std::uint64_t skipped() const noexcept { return player_->skipped; }

  /// Whether playing reached a cut: the file ends before its recorder closed it.
  bool truncated() const noexcept { return player_->file.truncated(); }

 private:
  void compare(std::uint64_t state_hash);

  std::shared_ptr<detail::RecordingPlayer> player_;
};

/// Prints any recording, an event a line, with no need of its declarations. False if it is cut.
/// Throws Error if it is damaged or cannot be read, after printing what came before.
bool print_recording(std::istream& in, std::ostream& out, const WireLimits& limits = WireLimits());

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/record/record.ipp"
#endif

EVENTSYS_END_HEADER
