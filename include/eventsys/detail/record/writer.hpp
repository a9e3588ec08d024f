// The observer behind a Recorder. It writes the input: tracked events that a replay would not
// repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

#include "../wire/event.hpp"
#include "../wire/handling.hpp"
#include "file.hpp"
#include "post_set.hpp"

namespace ev {
namespace detail {

class RecordingWriter final : public LoopObserver {
 public:
  struct Tracked {
    RecordingFile::WriteArguments write;
  };

  RecordingWriter(Core& core, std::ostream& out, RecordingFormat format, const WireLimits& limits)
      : file(out, format, limits), core_(core) {}

  RecordingFile file;
  NamedEvents<Tracked> tracked;

  void add_hash(std::uint64_t hash) noexcept { file.add_hash(hash, position_.counts); }

  void end_frame() noexcept {
    file.end_frame(position_.counts);
    position_.counts = LoopCounts();
  }

  EVENTSYS_FLATTEN void on_raise_begin(const RaiseInfo& raise) noexcept override {
    file.attempt([&] {
      const bool repeats = is_repeated(raise);
      const Entry* entry = repeats ? nullptr : tracked.find(raise.event.id);
      repeated_.push_back(repeats || entry != nullptr);
      if (entry != nullptr && raise.route != Route::retained) {
        write(*entry, RecordKind::raise, raise.route, raise.key, raise.payload);
      } else if (raise.route == Route::timer) {
        ++position_.firings;
      }
      return true;
    });
  }

  void on_raise_end(const RaiseInfo&, Outcome) noexcept override {
    if (!file.has_stopped()) repeated_.pop_back();
  }

  EVENTSYS_FLATTEN void on_post(const PostInfo& post) noexcept override {
    // A mailbox's post is announced by whoever drains it, but another thread made it.
    if (post.route == Route::mailbox) return;
    file.attempt([&] {
      if (is_repeated_at(depth_of(core_)) || write_if_input(details_of(post)))
        repeated_posts_.add(post.id);
      return true;
    });
  }

  void on_post_end(std::uint64_t post) noexcept override { repeated_posts_.remove(post); }

  void on_drain(Route route) noexcept override { position_.on_drain(route); }
  std::size_t on_loop_point(LoopPoint point) override {
    position_.on_point(point);
    return 0;
  }

 private:
  using Entry = NamedEvents<Tracked>::Entry;

  /// Whether a replay repeats what is done now, within so many raises. It does not repeat what a
  /// link brings, even to a handler that it repeats.
  bool is_repeated_at(std::size_t raises) const noexcept {
    return !repeated_.empty() && repeated_.back() != 0 &&
           !(file.is_exact() && Handling::of(core_).is_at(raises));
  }

  bool is_repeated(const RaiseInfo& raise) const {
    if (raise.route != Route::direct && raise.route != Route::retained) {
      return repeated_posts_.has(raise.post);
    }
    return is_repeated_at(depth_of(core_) - 1);
  }

  /// Only an exact recording takes a post before it is raised, and only one for the queue.
  bool write_if_input(const PostDetails& post) {
    if (!file.is_exact() || post.route != Route::queue) return false;
    const Entry* entry = tracked.find(post.event.id);
    if (entry == nullptr) return false;
    write(*entry, post.is_latest ? RecordKind::post_latest : RecordKind::post, Route::direct,
          post.key, post.payload);
    return true;
  }

  void write(const Entry& entry, RecordKind kind, Route route, EventKey key, const void* payload) {
    EventHead head = {kind, false, PeerId::none, text_of(entry.name), key};
    if (file.is_exact()) {
      const Handling handling = Handling::of(core_);
      const bool is_raise = kind == RecordKind::raise;
      head.has_peer = handling.link != Handling::no_link;
      head.peer = handling.peer;
      if (is_raise && handling.is_imported_raise(core_)) head.kind = RecordKind::imported_raise;
      const InputSource source = route == Route::timer     ? InputSource::timer
                                 : route == Route::mailbox ? InputSource::mailbox
                                 : head.has_peer           ? InputSource::link
                                                           : InputSource::program;
      file.move_to(position_.moment(source, depth_of(core_) - (is_raise ? 1 : 0)));
    }
    file.add_event(head, entry.write, payload);
  }

  Core& core_;  // Used only while it calls this observer.
  LoopPosition position_;
  std::vector<unsigned char> repeated_;  // For each raise under way: whether a replay repeats it.
  PostSet repeated_posts_;               // The pending posts that a replay repeats.
};

}  // namespace detail
}  // namespace ev
