// Any bytes as messages to a link that accepts, serves and has calls under way. Each call must end
// once, each message must be accounted for, and whatever the link sends must be MessagePack.
#pragma once

#include <cstdlib>
#include <eventsys/detail/wire/msgpack_cxx.hpp>
#include <eventsys/link.hpp>

#include "support/wire_events.hpp"

namespace fuzz_link {

/// The size of the first value, or 0 if there is none.
inline std::size_t first_value(const char* data, std::size_t size) {
  std::size_t end = 0;
  msgpack::null_visitor nothing;
  return msgpack::parse(data, size, end, nothing) ? end : 0;
}

struct Feed : ev::Transport {
  using Transport::inbox;
  void send(const ev::Outgoing& message) override {
    if (first_value(message.data, message.size) != message.size) std::abort();
  }
};

inline void run(const std::uint8_t* data, std::size_t size) {
  ev::Bus bus;
  bus.set_error_handler([](const ev::Error&) {});
  bus.subscribe<Divide>(divide);
  Feed feed;
  ev::Link link(bus, feed,
                {.limits = {.bytes = 256, .depth = 8, .elements = 64},
                 .call_timeout = std::chrono::hours(1)});
  link.accept<Damage>();
  link.accept<Sample>();
  link.serve<Divide>();
  int ends[2] = {};
  for (int& count : ends) {
    link.call<Divide>(1, 1, 0, "").then([&count](const ev::Reply<Divide>&) { ++count; });
  }

  // The input is cut after its first values, as in the golden file; the rest is one more message.
  const char* at = reinterpret_cast<const char*>(data);
  for (int message = 0; size != 0; ++message) {
    const std::size_t whole = message < 5 ? first_value(at, size) : 0;
    const std::size_t length = whole != 0 ? whole : size;
    const std::uint64_t before = link.dropped() + link.ignored();
    feed.inbox()->receive(at, length);
    if (link.poll() == 0 && link.dropped() + link.ignored() == before) std::abort();
    at += length;
    size -= length;
  }
  link.close();
  if (ends[0] != 1 || ends[1] != 1) std::abort();
}

}  // namespace fuzz_link
