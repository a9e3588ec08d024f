// What a link does with each message that arrives.
#pragma once

#include <cstdint>
#include <string>

#include "outbox.hpp"
#include "receipt.hpp"

namespace ev {
namespace detail {

class Receiver : NonCopyable {
 public:
  Receiver(const Port& port, Roster& roster, Outbox& outbox, PendingCalls& calls,
           const WireLimits& limits);

  NamedEvents<LinkUse> events;
  Reader reader;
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

  bool accept(PeerId peer, const Head& head, const LinkEntry& event) {
    Receipt receipt(port_, roster_, peer, head, event, reader, outbox_.writer);
    return pass_on(receipt);
  }

  bool pass_on(Receipt& receipt);
  bool end_call(PeerId peer, const Head& head);
  bool serve(PeerId peer, const Head& head, const LinkEntry* event, const std::string& reply_to);
  std::string lose_reply(std::string why) const;

  const Port& port_;
  Roster& roster_;
  Outbox& outbox_;
  PendingCalls& calls_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "receiver.ipp"
#endif
