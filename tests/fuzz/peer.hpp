// Any bytes as a packet from one of a server's two clients. The poll must not throw, each call must
// end once, and the other client must notice nothing.
#pragma once

#include <cstdlib>
#include <eventsys/detail/enet/packets.hpp>
#include <eventsys/link.hpp>

#include "link.hpp"
#include "support/hub.hpp"
#include "support/wire_events.hpp"

namespace fuzz_peer {

inline void run(const std::uint8_t* data, std::size_t size) {
  constexpr ev::PeerId hostile{1}, honest{2};
  ev::Bus bus;
  bus.subscribe<Divide>(divide);
  int departures = 0;
  bus.subscribe<ev::PeerLeft>([&](const ev::PeerLeft& left) {
    if (left.peer != hostile || ++departures > 1) std::abort();
    for (const char c : left.detail) {
      if (static_cast<unsigned char>(c) < ' ') std::abort();
    }
  });
  bus.at(honest).subscribe<Damage>([] { std::abort(); });

  Hub hub;
  ev::Link link(bus, hub,
                {.limits = {.bytes = 256, .depth = 8, .elements = 64},
                 .call_timeout = std::chrono::hours(1),
                 .peer_limits = {.message_bytes = 200, .receive_backlog_bytes = 1500}});
  link.accept<Damage>([](ev::PeerId peer, ev::EventKey key, const Damage&) { return key == peer; });
  link.share<Damage>(ev::Audience::others());
  link.accept<Sample>();
  link.serve<Divide>();
  for (const ev::PeerId peer : {hostile, honest}) hub.inbox()->join(peer, "");
  link.poll();
  int ends[2] = {};
  link.call<Divide>(1, 1, 0, "").to(hostile).then([&ends](const ev::Reply<Divide>&) { ++ends[0]; });
  link.call<Divide>(1, 1, 0, "").to(honest).then([&ends](const ev::Reply<Divide>&) { ++ends[1]; });

  // First as bare values, so that the golden messages are seeds too.
  ev::detail::Text rest = {reinterpret_cast<const char*>(data), size};
  const auto send = [&](ev::detail::Text message) { hub.arrive(hostile, message.copy()); };
  while (rest.size != 0 && (rest.data[0] & 0xF0) == 0x90) {
    const std::size_t whole = fuzz_link::first_value(rest.data, rest.size);
    if (whole == 0) break;
    send({rest.data, whole});
    rest = {rest.data + whole, rest.size - whole};
  }
  ev::detail::split_messages(rest, send);
  link.poll();

  if (ends[1] != 0 || link.peers().back() != honest || (departures == 1 && ends[0] != 1))
    std::abort();
  link.close();
  if (ends[0] != 1 || ends[1] != 1) std::abort();
}

}  // namespace fuzz_peer
