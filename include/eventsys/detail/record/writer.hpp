// The observer behind a Recorder. It writes the tracked raises that a replay would not repeat.
#pragma once

#include <cstdint>
#include <exception>
#include <ostream>
#include <string>
#include <vector>

#include "../wire/event.hpp"
#include "format.hpp"

namespace ev {
namespace detail {

/// An observer may not throw, so faults wait for `take_fault`.
class RecordingWriter final : public Observer {
 public:
  struct Tracked {
    void (*write)(Writer&, const void* payload);
  };

  RecordingWriter(std::ostream& out, const WireLimits& limits) : out_(out), writer_(limits) {
    const std::string header = recording_magic() + static_cast<char>(recording_version);
    put(text_of(header));
  }

  NamedEvents<Tracked> tracked;

  void end_frame() noexcept {
    add([this] { writer_.number(frames_); });
    ++frames_;
  }

  void end_recording() noexcept {
    add([this] { writer_.null(); });
  }

  void flush() noexcept {
    hand_over();
    attempt([this] { return out_.flush().good(); });
  }

  /// What went wrong since the last call, or nothing. A recording that stopped says so each time.
  std::string take_fault() {
    if (stopped_) {
      return "writing the recording failed, so it stops by frame " + decimal(stopped_in_) +
             ". Check that its file is open, and that there is room on the disk and in memory.";
    }
    if (left_out_ == 0) return std::string();
    std::string fault = "the recording lacks " + first_left_out_;
    if (left_out_ > 1) fault += "; and " + decimal(left_out_ - 1) + " more";
    left_out_ = 0;
    return fault + ". Raise less data, or record and replay with higher limits.";
  }

  EVENTSYS_FLATTEN void on_raise_begin(const RaiseInfo& raise) noexcept override {
    attempt([&] {
      const NamedEvents<Tracked>::Entry* entry = tracked.find(raise.event.id);
      const bool repeats = raise.route == Route::direct || raise.route == Route::retained
                               ? in_repeated_raise()
                               : raise.post != 0 && repeated_posts_.find(raise.post) != nullptr;
      repeated_.push_back(repeats || entry != nullptr);
      if (entry != nullptr && !repeats && raise.route != Route::retained) write(*entry, raise);
      return true;
    });
  }

  void on_raise_end(const RaiseInfo&, Outcome) noexcept override {
    if (!stopped_) repeated_.pop_back();
  }

  void on_post(const PostInfo& post) noexcept override {
    // A mailbox's post is announced by whoever drains it, but another thread made it.
    if (!in_repeated_raise() || post.route == Route::mailbox) return;
    attempt([&] {
      repeated_posts_.insert(post.id);
      return true;
    });
  }

  void on_post_end(std::uint64_t post) noexcept override {
    if (repeated_posts_.find(post) != nullptr) repeated_posts_.erase(post);
  }

 private:
  bool in_repeated_raise() const noexcept { return !repeated_.empty() && repeated_.back() != 0; }

  void write(const NamedEvents<Tracked>::Entry& entry, const RaiseInfo& raise) {
    try {
      writer_.start();
      writer_.open(3);
      writer_.utf8(text_of(entry.name));
      writer_.key(raise.key);
      entry.write(writer_, raise.payload);
      writer_.keep();
      if (writer_.bytes().size >= 4096) hand_over();
    } catch (const WireFault& fault) {
      if (left_out_++ != 0) return;
      first_left_out_ = entry.name + " in frame " + decimal(frames_) + ": " + fault.what();
    }
  }

  template <class Write>
  void add(Write write_record) noexcept {
    attempt([&] {
      writer_.start();
      write_record();
      writer_.keep();
      return true;
    });
  }

  // A stream's write costs more than encoding a small event, so records go to it in batches.
  EVENTSYS_NOINLINE void hand_over() noexcept {
    writer_.start();
    put(writer_.bytes());
    writer_.clear();
  }

  void put(Text bytes) noexcept {
    attempt(
        [&] { return out_.write(bytes.data, static_cast<std::streamsize>(bytes.size)).good(); });
  }

  /// Stops the recording if `step` returns false or throws: what followed a gap would mislead.
  template <class Step>
  void attempt(Step step) noexcept {
    if (stopped_) return;
    try {
      if (step()) return;
    } catch (...) {  // NOLINT(bugprone-empty-catch): handled as a false result.
    }
    stopped_ = true;
    stopped_in_ = frames_;
  }

  std::ostream& out_;
  Writer writer_;
  std::vector<unsigned char> repeated_;  // For each raise under way: whether a replay repeats it.
  Table<bool> repeated_posts_;           // A set: the pending posts that such raises made.
  std::uint64_t frames_ = 0;
  std::uint64_t left_out_ = 0;
  std::string first_left_out_;
  bool stopped_ = false;
  std::uint64_t stopped_in_ = 0;
};

}  // namespace detail
}  // namespace ev
