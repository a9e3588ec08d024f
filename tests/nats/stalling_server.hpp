// Greets one client as a NATS server that requires TLS, and then says nothing more.
#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <string>
#include <thread>

class StallingServer {
 public:
  StallingServer() {
    sockaddr_in address = {};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_, generic, size) != 0 || ::listen(listener_, 1) != 0 ||
        ::getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    port_ = ntohs(address.sin_port);
    greeter_ = std::thread([this] {
      const std::string greeting = "INFO {\"proto\":1,\"tls_required\":true}\r\n";
      client_ = ::accept(listener_, nullptr, nullptr);
      if (client_ >= 0) ::send(client_, greeting.data(), greeting.size(), 0);
    });
  }
  StallingServer(const StallingServer&) = delete;
  StallingServer& operator=(const StallingServer&) = delete;
  ~StallingServer() {
    ::shutdown(listener_, SHUT_RDWR);
    greeter_.join();
    ::close(listener_);
    if (client_ >= 0) ::close(client_);
  }

  std::string url() const { return "tls://127.0.0.1:" + std::to_string(port_); }

 private:
  int listener_ = ::socket(AF_INET, SOCK_STREAM, 0);
  int client_ = -1;
  int port_ = 0;
  std::thread greeter_;
};
