// What a link knows of each event, and what it checks before raising one that came in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../extension.hpp"
#include "backlog.hpp"
#include "format.hpp"

namespace ev {
namespace detail {

/// What a link does with one event.
struct LinkUse {
  void (*accept)(Reader&, KeyedBus);
  void (*serve)(Reader&, KeyedBus, Writer& reply, std::uint64_t call);
  Connection sharing;
  Connection forwarding;
  std::string event_address;
  std::string call_address;
};
using LinkEntry = NamedEvents<LinkUse>::Entry;

/// The depth of the raise under way that came in over any link of this bus, or 0.
inline std::size_t& imported_depth(Core& core) {
  return shared_word(core, 0x6C696E6B /* "link" */);
}

/// Marks the next raise as one that came in over a link, so that no link sends it out again.
class Importing : NonCopyable {
 public:
  explicit Importing(Core& core) noexcept : hold_(core), core_(core), outer_(imported_depth(core)) {
    imported_depth(core) = depth_of(core) + 1;
  }
  ~Importing() { imported_depth(core_) = outer_; }

 private:
  Hold hold_;
  Core& core_;
  std::size_t outer_;
};

/// What kind of message this is. One that cannot be read counts as an event until it is handled.
inline Head head_of(const Arrival& arrival, Reader& reader) {
  Head head;
  if (arrival.unserved_call != 0) {
    head.type = MessageType::failure;
    head.call = arrival.unserved_call;
    return head;
  }
  try {
    reader.load_message(arrival.bytes, arrival.size);
    head.read(reader);
    return head;
  } catch (const WireFault&) {
    return Head();
  }
}

/// A transport may grant rights by address, so a message must not pose as another.
inline void check_address(Text address, const Head& head, const LinkEntry* event) {
  const bool fits =
      address.size == 0 ||
      (head.is_answer()
           ? address.is("reply")
           : event != nullptr && address.is(head.type == MessageType::call ? event->call_address
                                                                           : event->event_address));
  if (!fits) throw WireFault("it was sent to the address " + show_name(address));
}

}  // namespace detail
}  // namespace ev
