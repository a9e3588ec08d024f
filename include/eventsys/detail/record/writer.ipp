// The bodies for writer.hpp.
#pragma once

#include "writer.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RecordingWriter::RecordingWriter(Core& core, std::ostream& out,
                                               RecordingFormat format, const WireLimits& limits)
    : file(out, format, limits), core_(core) {}

EVENTSYS_FLATTEN EVENTSYS_IMPL void RecordingWriter::on_raise_begin(
    const RaiseInfo& raise) noexcept {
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

EVENTSYS_IMPL void RecordingWriter::on_raise_end(const RaiseInfo&, Outcome) noexcept {
  if (!file.has_stopped()) repeated_.pop_back();
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void RecordingWriter::on_post(const PostInfo& post) noexcept {
  // A mailbox's post is announced by whoever drains it, but another thread made it.
  if (post.route == Route::mailbox) return;
  file.attempt([&] {
    if (is_repeated_at(depth_of(core_)) || write_if_input(details_of(post)))
      repeated_posts_.add(post.id);
    return true;
  });
}

EVENTSYS_IMPL bool RecordingWriter::is_repeated(const RaiseInfo& raise) const {
  if (raise.route != Route::direct && raise.route != Route::retained) {
    return repeated_posts_.has(raise.post);
  }
  return is_repeated_at(depth_of(core_) - 1);
}

EVENTSYS_IMPL bool RecordingWriter::write_if_input(const PostDetails& post) {
  if (!file.is_exact() || post.route != Route::queue) return false;
  const Entry* entry = tracked.find(post.event.id);
  if (entry == nullptr) return false;
  write(*entry, post.is_latest ? RecordKind::post_latest : RecordKind::post, Route::direct,
        post.key, post.payload);
  return true;
}

EVENTSYS_IMPL void RecordingWriter::write(const Entry& entry, RecordKind kind, Route route,
                                          EventKey key, const void* payload) {
  EventHead head = {kind, false, PeerId::none, text_of(entry.name), key};
  if (file.is_exact()) {
    const Handling handling = Handling::of(core_);
    const bool is_raise = kind == RecordKind::raise;
    head.has_peer = cause_of(core_).is_set();
    head.peer = peer_of(cause_of(core_));
    if (is_raise && handling.is_imported_raise(core_)) head.kind = RecordKind::imported_raise;
    const InputSource source = route == Route::timer      ? InputSource::timer
                               : route == Route::mailbox  ? InputSource::mailbox
                               : handling.link != no_link ? InputSource::link
                                                          : InputSource::program;
    file.move_to(position_.moment(source, depth_of(core_) - (is_raise ? 1 : 0)));
  }
  file.add_event(head, entry.write, payload);
}

}  // namespace detail
}  // namespace ev
