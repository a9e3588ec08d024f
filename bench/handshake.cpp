// A client connects and is admitted. The peer is the same TLS handshake by OpenSSL alone, with the
// same algorithms, in memory and with no connection beneath it.
#include "table.hpp"

#ifdef BENCH_ENET
#include <openssl/ssl.h>

#include <eventsys/enet.hpp>
#include <memory>

namespace {

using namespace std::chrono_literals;

/// Runs `work`, and counts its time only if `is_timed`.
void run(benchmark::State& state, bool is_timed, auto work) {
  if (!is_timed) state.PauseTiming();
  work();
  if (!is_timed) state.ResumeTiming();
}

struct Joiner {
  explicit Joiner(const ev::EnetServer& server)
      : transport({.address = "127.0.0.1",
                   .port = server.port(),
                   .linger = 0s,
                   .fingerprint = server.fingerprint()}) {
    bus.subscribe<ev::PeerJoined>([this] { has_joined = true; });
  }

  bool has_joined = false;
  ev::Bus bus;
  ev::EnetClient transport;
  ev::Link link{bus, transport};
};

template <bool TimesClient>
void join(benchmark::State& state) {
  ev::Bus bus;
  ev::EnetServer server({.address = "127.0.0.1", .linger = 0s});
  ev::Link link(bus, server);
  for ([[maybe_unused]] auto iteration : state) {
    std::unique_ptr<Joiner> client;
    run(state, TimesClient, [&] { client = std::make_unique<Joiner>(server); });
    for (; !client->has_joined; link.poll()) run(state, TimesClient, [&] { client->link.poll(); });
    run(state, TimesClient, [&] { client.reset(); });
    while (!link.peers().empty()) link.poll();
  }
}

using Context = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;
using Session = std::unique_ptr<SSL, void (*)(SSL*)>;

Context context_for(const SSL_METHOD* method) {
  Context context(SSL_CTX_new(method), &SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION);
  SSL_CTX_set_ciphersuites(context.get(), "TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set1_groups_list(context.get(), "X25519");
  SSL_CTX_set_num_tickets(context.get(), 0);
  return context;
}

template <bool TimesClient>
void shake_hands(benchmark::State& state) {
  const Context servers = context_for(TLS_server_method());
  ev::detail::use_new_certificate(*servers);
  for ([[maybe_unused]] auto iteration : state) {
    const Session server(SSL_new(servers.get()), &SSL_free);
    Session client(nullptr, &SSL_free);
    BIO* ends[2] = {};
    BIO_new_bio_pair(&ends[0], 0, &ends[1], 0);
    SSL_set_bio(server.get(), ends[0], ends[0]);
    run(state, TimesClient, [&] {
      client.reset(SSL_new(context_for(TLS_client_method()).get()));
      SSL_set_bio(client.get(), ends[1], ends[1]);
    });
    for (int flight = 0; flight < 2; ++flight) {
      run(state, TimesClient, [&] { SSL_connect(client.get()); });
      SSL_accept(server.get());
    }
    if (SSL_is_init_finished(server.get()) != 1) state.SkipWithError("the handshake failed");
    run(state, TimesClient, [&] { client.reset(); });
  }
}

const bench::Section rows(76, [] {
  bench::work("A client joins and leaves: the server")
      .ours(join<false>)
      .peer("OpenSSL's handshake", shake_hands<false>);
  bench::work("A client joins and leaves: both ends, and making the client")
      .ours(join<true>)
      .peer("OpenSSL's handshake", shake_hands<true>);
});

}  // namespace
#endif
