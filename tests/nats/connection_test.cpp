// Connecting, losing a server, and closing. The times here are the stated limits, with room to
// spare.
#include <csignal>
#include <eventsys/detail/nats/setup.hpp>
#include <filesystem>

#include "peer.hpp"
#include "stalling_server.hpp"

namespace {

template <class Action>
std::chrono::steady_clock::duration time_of(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::steady_clock::now() - start;
}

// The check is tested alone: if it failed inside a transport, nats.c would connect to its default.
TEST(Nats, AUrlNeedsAHost) {
  for (const std::string& url : {""s, " "s, "nats://"s, ":4222"s, "nats://u:p@"s, "nats://u@:1"s,
                                 "nats:///x"s, "a:1,"s, "\0a"s}) {
    EXPECT_TRUE(holds(error_of([&] { ev::detail::split_nats_urls(url); }), "has no host")) << url;
  }
  EXPECT_EQ(ev::detail::split_nats_urls("a:1, tls://u:p@[::1]:2"),
            (std::vector{"a:1"s, "tls://u:p@[::1]:2"s}));
}

TEST(Nats, CredentialsPassThroughAndStayOutOfErrors) {
  const NatsServer by_token("authorization { token: sesame }");
  ev::NatsOptions options = options_for(by_token);
  options.url.insert(std::strlen("nats://"), "wrong-secret@");
  const std::string error = connecting(options);
  EXPECT_TRUE(holds(error, "Authorization"));
  EXPECT_FALSE(holds(error, "wrong-secret"));
  options = options_for(by_token);
  options.token = "sesame";
  EXPECT_TRUE(Peer(options).nats.connected());

  const NatsServer by_user(
      "authorization { users: [{user: hero, password: sesame, permissions: {publish: {deny: "
      "\">\"}}}] }");
  options = options_for(by_user);
  options.user = "hero";
  options.password = "sesame";
  Peer hero(options);
  hero.link.share<Ping>();
  hero.bus.raise(Ping{1});
  EXPECT_TRUE(hero.until([&] { return bool(holds(hero.errors, "does not permit")); }));
}

TEST(Nats, TlsChecksBothSides) {
  const std::string path = testing::TempDir() + "eventsys-tls-" + std::to_string(getpid());
  const std::string key = path + ".key";
  const std::string certificate = path + ".pem";
  ASSERT_EQ(Process({OPENSSL, "req", "-x509", "-newkey", "ec", "-pkeyopt",
                     "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
                     "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
                .wait(),
            0);
  const NatsServer server("tls { verify: true, timeout: 30, key_file: '" + key + "', cert_file: '" +
                          certificate + "', ca_file: '" + certificate + "' }");
  ev::NatsOptions options = options_for(server);
  options.certificate_file = certificate;
  options.key_file = key;
  EXPECT_TRUE(holds(connecting(options), "SSL")) << "the server is not trusted yet";
  options.ca_file = certificate;
  Peer peer(options);
  peer.call(1);
  EXPECT_TRUE(peer.ends(Status::nobody_serving));
  options.certificate_file = options.key_file = "";
  EXPECT_TRUE(holds(connecting(options), "failed"));
  std::remove(key.c_str());
  std::remove(certificate.c_str());

  const NatsServer plain;
  options = options_for(plain);
  options.tls = true;
  EXPECT_TRUE(holds(connecting(options), "failed"));
}

TEST(Nats, AConnectionThatGivesUpClosesTheLink) {
  NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.configure = [](natsOptions* set) { return natsOptions_SetAllowReconnect(set, false); };
  Peer caller(options);
  Peer idle_worker(server);
  idle_worker.link.serve<Divide>();
  caller.call(1);
  ASSERT_TRUE(idle_worker.link.wait_for(30s));
  server.kill();
  EXPECT_TRUE(caller.ends(Status::link_closed, "its NATS connection closed"));
}

TEST(Nats, ATlsUrlNeverConnectsInPlaintext) {
  const NatsServer plain("authorization { token: sesame }");
  for (const char* scheme : {"tls", "TLS", " wss"}) {
    ev::NatsOptions options = options_for(plain);
    options.url.replace(0, std::strlen("nats"), scheme);
    options.token = "sesame";
    EXPECT_TRUE(holds(connecting(options), "Secure Connection")) << scheme;
    options.url += "," + plain.url();
    EXPECT_TRUE(holds(connecting(options), "Secure Connection")) << scheme;
  }
}

TEST(Nats, CredentialsMayHoldQuotesAndBackslashes) {
  const NatsServer by_user(R"(authorization { user: 'a"b', password: 'c"\d\n' })");
  ev::NatsOptions options = options_for(by_user);
  options.user = R"(a"b)";
  options.password = R"(c"\d\n)";
  EXPECT_EQ(connecting(options), "no error");
  options = options_for(by_user);
  options.url.insert(std::strlen("nats://"), R"(a"b:c"\d\n@)");
  EXPECT_EQ(connecting(options), "no error");

  const NatsServer by_token(R"(authorization { token: '"\' })");
  options = options_for(by_token);
  options.token = R"("\)";
  EXPECT_EQ(connecting(options), "no error");
}

TEST(Nats, RepliesComeToACustomInboxPrefix) {
  const NatsServer server(
      "authorization { users: [{user: hero, password: sesame, permissions: {subscribe: "
      "[\"mine.>\"]}}] }");
  ev::NatsOptions options = options_for(server);
  options.user = "hero";
  options.password = "sesame";
  options.configure = [](natsOptions* set) {
    return natsOptions_SetCustomInboxPrefix(set, "mine");
  };
  Peer caller(options);
  caller.call(1, 5s);
  EXPECT_TRUE(caller.ends(Status::nobody_serving));
  EXPECT_EQ(caller.errors, "");
}

TEST(Nats, TheErrorHandlerHearsOfRefusedLogins) {
  NatsServer server;
  Peer peer(server);
  server.kill();
  server.configure("authorization { token: sesame }");
  server.start();
  ASSERT_TRUE(peer.until([&] { return !peer.link.is_open(); }));
  EXPECT_TRUE(holds(peer.errors, "a link has closed for good"));
  EXPECT_TRUE(holds(peer.errors, "Authorization Violation"));
}

TEST(Nats, TheErrorHandlerHearsOnceOfAServersError) {
  const NatsServer server("max_subscriptions: 2");
  Peer peer(server);
  peer.link.accept<Ping>();
  peer.link.accept<Pong>();
  ASSERT_TRUE(peer.until([&] { return !peer.link.is_open(); }));
  EXPECT_TRUE(holds(peer.errors, "maximum subscriptions exceeded"));
  peer.errors.clear();
  peer.link.poll();
  EXPECT_EQ(peer.errors, "");
}

TEST(Nats, AFrozenServerIsLeftAndHoldsUpNeitherAskingNorClosing) {
  NatsServer server;
  Peer peer(server);
  server.process().send(SIGSTOP);
  EXPECT_LT(time_of([&] { peer.until([&] { return !peer.nats.connected(); }); }), 10s);
  // Each dial now holds the connection's lock for 2 s.
  for (int ask = 0; ask < 8; ++ask) {
    std::this_thread::sleep_for(50ms);
    EXPECT_LT(time_of([&] { EXPECT_FALSE(peer.nats.connected()); }), 500ms);
  }
  EXPECT_LT(time_of([&] { peer.link.close(); }), 1500ms);
  peer.link.poll();
  EXPECT_EQ(peer.errors, "");
}

std::ptrdiff_t count_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Nats, AStalledTlsHandshakeEndsInAnErrorAndItsThreadWithTheServer) {
  ev::detail::open_nats();
  const std::ptrdiff_t threads = count_threads();
  {
    const StallingServer server;
    ev::NatsOptions options;
    options.url = server.url();
    EXPECT_LT(time_of([&] { EXPECT_TRUE(holds(connecting(options), "handshake")); }), 8s);
  }
  for (int wait = 0; wait < 1000 && count_threads() > threads; ++wait) {
    std::this_thread::sleep_for(10ms);
  }
  EXPECT_LE(count_threads(), threads);
}

TEST(Nats, ConfigureKeepsItsOwnCallbacks) {
  static std::atomic<int> changes;
  changes = 0;
  NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.configure = [](natsOptions* set) {
    const auto count = [](natsConnection*, void*) { ++changes; };
    natsOptions_SetDisconnectedCB(set, count, nullptr);
    return natsOptions_SetReconnectedCB(set, count, nullptr);
  };
  Peer peer(options);
  server.kill();
  EXPECT_TRUE(peer.until([&] { return !peer.nats.connected() && changes == 1; }));
  server.start();
  EXPECT_TRUE(peer.until([&] { return peer.nats.connected() && changes == 2; }));
}

#if defined(__GLIBC__)
// ctest gives each test a process, so this one is the first to start nats.c.
TEST(Nats, ConnectingLeavesRandAndASigpipeHandlerAlone) {
  const NatsServer server;
  const NatsServer spare;
  ev::NatsOptions options = options_for(server);
  options.url += "," + spare.url();
  void (*const handler)(int) = [](int) {};
  std::signal(SIGPIPE, handler);
  std::srand(7);
  const Ints expected = {std::rand(), std::rand()};
  std::srand(7);
  const int first = std::rand();
  const Peer peer(options);
  EXPECT_EQ((Ints{first, std::rand()}), expected);
  EXPECT_EQ(std::signal(SIGPIPE, SIG_IGN), handler);
}
#endif

}  // namespace
