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

// First, since an error about an event's fields lists each include that led to them.
#include "fields.hpp"
// The rest.
#include "bus.hpp"
#include "detail/record/player.hpp"
#include "detail/record/typed.hpp"
#include "detail/record/writer.hpp"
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

  /// Flushes the stream, and reports a failed write or an event that was past the limits.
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
class Replayer {
 public:
  /// Reads the header. An unreadable stream, another kind of file and a newer version are errors.
  Replayer(Bus& bus, std::istream& in, const WireLimits& limits = WireLimits());
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  ~Replayer();

  /// Plays `E` when the recording holds it. May be repeated. Until `play_frame` returns false, an
  /// `E` that the recorder would have written comes from the file alone, whoever makes it again.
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
  /// exception from a handler, the next call goes on with the same frame.
  bool play_frame();

  /// Compares with the hash that `Recorder::check` stored at this place in the frame, if it stored
  /// one. The first difference is an error that names its frame; later ones are not reported.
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
