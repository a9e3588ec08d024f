// The bodies for file.hpp.
#pragma once

#include "file.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RecordingFile::RecordingFile(std::ostream& out, const WireLimits& limits)
    : out_(out), writer_(limits) {
  const std::string header = recording_magic() + static_cast<char>(recording_version);
  put(text_of(header));
}

EVENTSYS_IMPL std::size_t RecordingFile::declare(const std::string& name,
                                                 const Layout& layout) noexcept {
  add([&] {
    open_record(writer_, RecordKind::declaration, 1);
    writer_.utf8(text_of(name));
  });
  // A record for each part, so that limits which suit the event suit its names too.
  for (std::size_t node = 0; node < layout.nodes.size(); ++node) {
    for (const Layout::Part& part : layout.nodes[node]) {
      add([&] {
        open_record(writer_, RecordKind::part, 3);
        writer_.number(std::uint64_t{node});
        writer_.text(text_of(part.name));
        part.inner != Layout::no_node ? writer_.number(std::uint64_t{part.inner}) : writer_.null();
      });
    }
  }
  return declared_++;
}

EVENTSYS_IMPL void RecordingFile::move_to(const Moment& moment) noexcept {
  if (EVENTSYS_LIKELY(moment == moment_)) return;
  moment_ = moment;
  add([this] { write_moment(writer_, moment_); });
}

EVENTSYS_IMPL void RecordingFile::add_event(const EventHead& head, const std::string& name,
                                            WriteArguments write_arguments, const void* payload) {
  try {
    writer_.start();
    head.write(writer_);
    write_arguments(writer_, payload);
    keep();
  } catch (const WireFault& fault) {
    if (left_out_++ != 0) return;
    first_left_out_ = name + " in frame " + decimal(frames_) + ": " + fault.what();
  }
}

EVENTSYS_IMPL void RecordingFile::add_peer(const PeerChange& change) noexcept {
  add([&] {
    write_numbers(
        writer_, RecordKind::peer,
        {change.server, static_cast<std::uint64_t>(change.peer), change.is_present ? 1U : 0U});
  });
}

EVENTSYS_IMPL void RecordingFile::add_hash(std::uint64_t hash, const LoopCounts& counts) noexcept {
  add([&] { write_numbers(writer_, RecordKind::hash, {hash, counts.drains, counts.advances}); });
}

EVENTSYS_IMPL void RecordingFile::end_frame(const LoopCounts& counts) noexcept {
  add([&] {
    write_numbers(writer_, RecordKind::frame_end,
                  {counts.drains, counts.advances, counts.mailbox_drains, counts.polls});
  });
  moment_ = Moment();
  ++frames_;
}

EVENTSYS_IMPL void RecordingFile::end_recording() noexcept {
  add([this] { writer_.null(); });
}

EVENTSYS_IMPL void RecordingFile::flush() noexcept {
  hand_over();
  attempt([this] { return out_.flush().good(); });
}

EVENTSYS_IMPL std::string RecordingFile::take_fault() {
  if (!past_limit_.empty()) {
    return "the recording stops by frame " + decimal(stopped_in_) +
           ", at a record of its own: " + past_limit_ + ". Record and replay with higher limits.";
  }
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

EVENTSYS_NOINLINE EVENTSYS_IMPL void RecordingFile::hand_over() noexcept {
  writer_.start();
  const Text records = writer_.bytes();
  if (records.size != 0) {
    char head[PieceHead::encoded_size];
    pieces_.add(records).write(head);
    put(Text{head, sizeof head});
  }
  put(records);
  writer_.clear();
}

EVENTSYS_IMPL void RecordingFile::put(Text bytes) noexcept {
  attempt([&] { return out_.write(bytes.data, static_cast<std::streamsize>(bytes.size)).good(); });
}

}  // namespace detail
}  // namespace ev
