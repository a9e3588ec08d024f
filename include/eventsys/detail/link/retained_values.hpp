// The retained values of the events that a link shares with `catch_up`, on their way to a
// latecomer.
#pragma once

#include <string>
#include <vector>

#include "outbox.hpp"

namespace ev {
namespace detail {

/// They are taken at one moment and sent at a later one, ahead of all that was sent in between. So
/// an audience is asked only once the game knows the new peer, which still hears the older value
/// first.
class RetainedValues : NonCopyable {
 public:
  RetainedValues(const Port& port, Outbox& outbox);

  /// For an event that has `collect`.
  void take(const LinkEntry& event);

  /// For `collect`, inside the delivery of a value.
  template <class WriteArguments>
  void add(WriteArguments write_arguments) {
    const EventKey key = current_key(*port_.bus.core());
    if (!outbox_.encode(*taking_, key, write_arguments)) return;
    values_.push_back(Value{taking_, key, outbox_.writer.bytes().copy()});
  }

  KeyedBus bus() const noexcept { return port_.bus.at(EventKey()); }

  /// Sends reliably those that are for this peer.
  void send_to(PeerId peer) const;

 private:
  struct Value {
    const LinkEntry* event;
    EventKey key;
    std::string message;
  };

  const Port& port_;
  Outbox& outbox_;
  const SendOrder::Turn turn_;
  const LinkEntry* taking_ = nullptr;
  std::vector<Value> values_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "retained_values.ipp"
#endif
