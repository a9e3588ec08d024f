// What a frame's replayed raises came to. A program that makes one of them again is given that:
// whether it was stopped, and what the handlers wrote.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../support/table.hpp"
#include "../wire/codec.hpp"

namespace ev {
namespace detail {

class RaiseResults : NonCopyable {
 public:
  using WriteArguments = Callback<void(Writer&)>;

  /// What tells a raise from others.
  struct Likeness {
    std::uint64_t target;     // A hash of its event and key.
    std::uint64_t arguments;  // A hash of those, and of its arguments.
  };

  struct Result {
    bool stopped;
    Reader*
        written;  // Stands at the arguments as the handlers left them. Null unless it is writable.
  };

  RaiseResults();

  Likeness likeness(std::uint64_t event, EventKey key, WriteArguments write);

  bool empty() const noexcept { return kept_.empty(); }

  /// A raise that was neither stopped nor writable matters only to tell it from a later, equal one
  /// that is stopped. So only the first few are kept.
  bool wants(bool is_plain) const noexcept {
    return is_plain ? kept_.size() < most_plain : written_.size() + kept_.size() * 64 < most_bytes;
  }

  /// `write` is null unless the event is writable.
  void add(const Likeness& raise, bool stopped, const WriteArguments* write);

  /// Takes the oldest result for these arguments, or else the oldest writable one of the event and
  /// key, since the program's arguments may be its own.
  Result take(const Likeness& raise);

  void clear() noexcept;

 private:
  enum : std::uint32_t { most_plain = 64, most_bytes = 16 << 20, none = UINT32_MAX };
  enum Index { by_arguments, by_target };

  struct Kept {
    std::uint32_t next[2];  // In its queue of each Index.
    std::size_t written_at;
    bool is_writable;
    bool stopped;
    bool is_taken;
  };

  struct Queue {
    std::uint32_t first;
    std::uint32_t last;
  };

  /// Empty if that is impossible.
  Text encode(WriteArguments write);

  void enqueue_newest(Index index, std::uint64_t hash);
  Kept* oldest(Index index, std::uint64_t hash) noexcept;

  Writer writer_;
  Reader reader_;
  std::vector<Kept> kept_;
  std::string written_;
  Table<Queue> queues_[2];
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "results.ipp"
#endif
