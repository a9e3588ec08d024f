// Who a server is, and how a client checks that.
#include <openssl/sha.h>

#include <regex>

#include "certificates.hpp"
#include "ends.hpp"
#include "relay.hpp"

namespace over_enet {

struct Trust : testing::Test {
  using Host = End<ev::EnetServer>;

  std::unique_ptr<Host> serve(const std::string& certificate, const std::string& key) {
    return std::make_unique<Host>(ev::EnetServerOptions{.address = "127.0.0.1",
                                                        .linger = 0s,
                                                        .certificate_file = files.add(certificate),
                                                        .key_file = files.add(key)},
                                  ev::LinkOptions());
  }
  std::unique_ptr<Host> serve(const Certificate& own) { return serve(own.pem(), own.key_pem()); }

  /// "joined", or why not. A refusal must reach the listeners and the error handler of the client,
  /// and the server must get no offer.
  static std::string visit(Host& server, ev::EnetClientOptions options) {
    Relay relay(server.transport.port());
    std::size_t bytes_up = 0;
    relay.meddles = [&](Relay::Way way, const std::string& datagram) {
      if (way == Relay::Way::up) bytes_up = std::max(bytes_up, datagram.size());
    };
    if (options.address.empty()) options.address = "127.0.0.1";
    options.port = relay.port();
    options.offer = std::string(1200, 'o');
    options.linger = 0s;
    End<ev::EnetClient> client(options, {});
    Errors errors(client.bus);
    server.joined.clear();
    server.refused.clear();
    EXPECT_TRUE(until([&] { return !client.joined.empty() || !server.refused.empty(); }, server,
                      relay, client));
    if (!client.joined.empty()) return server.joined.at(0).offer == options.offer ? "joined" : "";
    EXPECT_TRUE(client.one_left(LeaveReason::insecure, ""));
    EXPECT_TRUE(errors.one_with(client.left.at(0).detail));
    EXPECT_EQ(server.refused.at(0).reason, LeaveReason::insecure);
    EXPECT_TRUE(holds(server.refused[0].detail, "the TLS handshake failed: the other end reports"));
    EXPECT_LT(bytes_up, options.offer.size());
    return client.left.at(0).detail;
  }

  Files files;
};

TEST_F(Trust, AServerWithoutFilesHasAKeyOfItsOwn) {
  Server server;
  const Server other;
  const std::string own = server.transport.fingerprint(), wrong = other.transport.fingerprint();
  EXPECT_EQ(visit(server, {.fingerprint = own}), "joined");
  const std::string refusal =
      "the server's fingerprint is " + own + ", but EnetClientOptions::fingerprint is " + wrong;
  EXPECT_EQ(visit(server, {.fingerprint = wrong}), refusal);
  EXPECT_EQ(visit(server, {.fingerprint = wrong, .trust_any_server = true}), refusal);
}

TEST_F(Trust, AFingerprintIsTheSha256OfTheCertificateHoweverItIsTyped) {
  const Certificate own({});
  const auto server = serve(own);
  std::string der = own.der(), digest(32, '\0'), lower, upper;
  SHA256(bytes_of(der), der.size(), bytes_of(digest));
  for (const char byte : digest) {
    const int high = byte >> 4 & 15, low = byte & 15;
    lower += {"0123456789abcdef"[high], "0123456789abcdef"[low]};
    upper += {':', "0123456789ABCDEF"[high], "0123456789ABCDEF"[low]};
  }
  upper.erase(0, 1);
  EXPECT_EQ(server->transport.fingerprint(), upper);
  for (const std::string& typed : {upper, lower, ' ' + lower + "\r\n"})
    EXPECT_EQ(visit(*server, {.fingerprint = typed}), "joined");

  for (const std::string& typed :
       {lower.substr(2), lower.substr(1), lower + "00", 'g' + lower.substr(1), lower + '\0',
        std::string("\n"), "sha256 Fingerprint=" + upper}) {
    EXPECT_TRUE(holds(error_of([&] { visit(*server, {.fingerprint = typed}); }),
                      "but a SHA-256 fingerprint is 64 hexadecimal digits"));
  }
}

// Linux takes 0.0.0.0 for this machine, so nothing leaves it.
TEST_F(Trust, BeyondLoopbackAClientMustSayWhomItTrusts) {
  const Server server;
  const auto error_with = [&](ev::EnetClientOptions options) {
    options.address = "0.0.0.0";
    options.port = server.port();
    return error_of([&] { const ev::EnetClient client(options); });
  };
  for (const char* option : {"EnetClientOptions::fingerprint", "ca_file", "trust_any_server"})
    EXPECT_TRUE(holds(error_with({}), option));
  EXPECT_EQ(error_with({.fingerprint = server.transport.fingerprint()}), "no error");
  EXPECT_EQ(error_with({.ca_file = files.add(Certificate({}).pem())}), "no error");
  EXPECT_EQ(error_with({.trust_any_server = true}), "no error");
}

TEST_F(Trust, AnAuthorityMustVouchForTheAddress) {
  const Certificate root({.names = ""}), stranger({.names = ""});
  const Certificate middle({.names = "", .issuer = &root});
  const Certificate named({.names = "DNS:localhost", .issuer = &middle});
  const Certificate numbered({.issuer = &root});
  const auto by_name = serve(named.pem() + middle.pem(), named.key_pem());
  const auto by_number = serve(numbered);
  const std::string roots = files.add(stranger.pem() + root.pem());

  EXPECT_EQ(visit(*by_number, {.ca_file = roots}), "joined");
  for (const std::string& trusted : {roots, files.add(middle.pem()), files.add(named.pem())})
    EXPECT_EQ(visit(*by_name, {.address = "localhost", .ca_file = trusted}), "joined");
  EXPECT_TRUE(holds(visit(*by_name, {.ca_file = roots}), "ca_file: IP address mismatch"));
  EXPECT_TRUE(
      holds(visit(*by_number, {.address = "localhost", .ca_file = roots}),
            "\"localhost\" fails the check against EnetClientOptions::ca_file: hostname mismatch"));

  // With both options, each must hold.
  const std::string own = by_number->transport.fingerprint();
  EXPECT_EQ(visit(*by_number, {.fingerprint = own, .ca_file = roots}), "joined");
  EXPECT_TRUE(holds(visit(*by_number, {.fingerprint = own, .ca_file = files.add(stranger.pem())}),
                    "unable to get local issuer certificate"));
  EXPECT_TRUE(
      holds(visit(*by_number, {.fingerprint = by_name->transport.fingerprint(), .ca_file = roots}),
            "the server's fingerprint is"));
}

TEST_F(Trust, ACertificateThatExpiresWhileItsServerRunsIsRefused) {
  const Certificate own({.valid_until = 3});
  const auto server = serve(own);
  std::this_thread::sleep_for(3100ms);
  EXPECT_TRUE(holds(visit(*server, {.ca_file = files.add(own.pem())}), "certificate has expired"));
  EXPECT_TRUE(holds(visit(*server, {.fingerprint = server->transport.fingerprint()}),
                    "certificate has expired"));
}

TEST_F(Trust, KeysOfEachUsualTypeWork) {
  for (const char* type : {"RSA", "ED25519"}) {
    const Certificate own({.key_type = type});
    EXPECT_EQ(visit(*serve(own), {.ca_file = files.add(own.pem())}), "joined") << type;
  }
}

TEST_F(Trust, ALongChainArrives) {
  const Certificate own({});
  std::string chain;
  while (chain.size() < 60000) chain += own.pem();
  EXPECT_EQ(visit(*serve(chain, own.key_pem()), {.ca_file = files.add(own.pem())}), "joined");
}

TEST_F(Trust, FilesWorkAsPeopleSaveThem) {
  const Certificate own({});
  const std::string fingerprint = serve(own)->transport.fingerprint();
  const std::function<std::string(std::string)> ways[] = {
      [](const std::string& pem) { return std::regex_replace(pem, std::regex("\n"), "\r\n"); },
      [](const std::string& pem) { return "\xEF\xBB\xBF" + pem; },
      [](const std::string& pem) { return "subject=test\n\n" + pem + "\n\n"; },
      [](const std::string& pem) { return pem.substr(0, pem.size() - 1); },
      [&](const std::string&) { return own.key_pem() + own.pem(); },
      [&](const std::string&) { return own.pem() + own.key_pem(); }};
  for (const auto& saved : ways) {
    EXPECT_EQ(visit(*serve(saved(own.pem()), saved(own.key_pem())),
                    {.fingerprint = fingerprint, .ca_file = files.add(saved(own.pem()))}),
              "joined");
  }
}

TEST_F(Trust, BadFilesAreClearErrors) {
  const Certificate own({}), other({}), of_other_type({.key_type = "ED25519"});
  const Certificate expired({.valid_until = -60}), early({.valid_from = 60});
  const std::string certificate = files.add(own.pem()), key = files.add(own.key_pem());
  const Certificate of_odd_curve({.curve = "secp256k1"});
  std::string long_chain;
  for (int copy = 0; copy < 300; ++copy) long_chain += own.pem();
  const std::string missing = files.directory() + "/missing";
  const std::string unreadable = '"' + missing + "\" cannot be read: No such file or directory";
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {certificate, "", "needs both certificate_file and key_file"},
      {"", key, "needs both certificate_file and key_file"},
      {missing, key, "EnetServerOptions::certificate_file " + unreadable},
      {certificate, missing, "EnetServerOptions::key_file " + unreadable},
      {certificate + '\0' + "x", key, "\\x00x\" is no path"},
      {files.directory(), key, "cannot be read: Is a directory"},
      {certificate, files.directory(), "cannot be read: Is a directory"},
      {files.add(of_odd_curve.pem()), files.add(of_odd_curve.key_pem()),
       "TLS 1.3 cannot use the key"},
      {files.add(long_chain), key, "more than the 64 KiB of certificates"},
      {key, key, "holds no usable certificate in PEM form"},
      {files.add(own.der()), key, "holds no usable certificate in PEM form"},
      {files.add(own.pem().substr(0, 200)), key, "holds no usable certificate in PEM form"},
      {certificate, certificate, "holds no usable private key in PEM form"},
      {certificate, files.add(""), "holds no usable private key in PEM form"},
      {certificate, files.add(own.key_pem("secret")), "needs a passphrase"},
      {certificate, files.add(other.key_pem()), "does not match the first certificate in"},
      {certificate, files.add(of_other_type.key_pem()), "does not match the first certificate in"},
      {files.add(expired.pem()), files.add(expired.key_pem()), "has expired: it was valid until 2"},
      {files.add(early.pem()), files.add(early.key_pem()), "is not valid until 2"}};
  for (const auto& [certificate_file, key_file, error] : cases) {
    const ev::EnetServerOptions options = {
        .address = "127.0.0.1", .certificate_file = certificate_file, .key_file = key_file};
    EXPECT_TRUE(holds(error_of([&] { const ev::EnetServer server(options); }), error));
  }

  Server server;
  EXPECT_TRUE(holds(error_of([&] { visit(server, {.ca_file = missing}); }),
                    "EnetClientOptions::ca_file " + unreadable));
  EXPECT_TRUE(
      holds(error_of([&] { visit(server, {.ca_file = key}); }), "holds no usable certificate"));
}

TEST_F(Trust, TheGamesOwnErrorQueueStaysAsItWas) {
  const Certificate own({});
  const auto take_queue = [] {
    std::string all;
    const char *file = nullptr, *function = nullptr, *text = nullptr;
    int line = 0;
    while (const unsigned long code = ERR_get_error_all(&file, &line, &function, &text, nullptr))
      all += testing::PrintToString(std::tuple(code, line)) + file + function + text;
    return all;
  };
  const auto fill_queue = [](int count) {
    if (count > 0) ERR_raise_data(ERR_LIB_USER, 7, "100%% the game's");
    if (count > 1) ERR_raise(ERR_LIB_SYS, ENOENT);
    if (count > 2) ERR_raise(ERR_LIB_SSL, ERR_R_INTERNAL_ERROR);
  };
  for (const int count : {0, 3}) {
    fill_queue(count);
    const std::string before = take_queue();
    fill_queue(count);
    {
      EXPECT_TRUE(holds(error_of([&] { serve("", own.key_pem()); }), "no start line"));
      const auto server = serve(own);
      EXPECT_EQ(visit(*server, {.ca_file = files.add(own.pem())}), "joined");
      EXPECT_TRUE(holds(visit(*server, {.fingerprint = std::string(64, '0')}), "fingerprint is"));
      Client client(server->transport.port());
      ASSERT_TRUE(until([&] { return !client.joined.empty(); }, *server, client));
      client.link.to(ev::PeerId::server, ev::Delivery::unreliable).send(Pong{1});
      ASSERT_TRUE(until([&] { return !server->pongs.empty(); }, *server, client));
    }
    EXPECT_EQ(take_queue(), before);
  }
}

}  // namespace over_enet
