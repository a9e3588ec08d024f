// What a link does with each message that arrives.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "receipt.hpp"
#include "retained_values.hpp"

namespace ev {
namespace detail {

class Receiver : NonCopyable {
 public:
  Receiver(const Port& port, Roster& roster, Outbox& outbox, PendingCalls& calls,
           const NamedEvents<LinkUse>& events, const WireLimits& limits);

  Reader reader;
  std::vector<const LinkEntry*> for_latecomers;  // The events that are shared with `catch_up`.
  std::uint64_t ignored = 0;
  std::uint64_t refused = 0;

  /// True if it raised an event or ended a call. Once users' code has run, a nested poll may have
  /// reused the arrival's and the reader's memory.
  bool handle(const Arrival& arrival);

 private:
  bool ignore() noexcept {
    ++ignored;
    return false;
  }

  bool join(const Arrival& arrival);
  bool accept(PeerId peer, const Head& head, const LinkEntry& event);
  bool pass_on(Receipt& receipt);
  bool end_call(PeerId peer, const Head& head);
  bool serve(PeerId peer, const Head& head, const LinkEntry* event, const std::string& reply_to);
  std::string lose_reply(std::string why) const;

  const Port& port_;
  Roster& roster_;
  Outbox& outbox_;
  PendingCalls& calls_;
  const NamedEvents<LinkUse>& events_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "receiver.ipp"
#endif
