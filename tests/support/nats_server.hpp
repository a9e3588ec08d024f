// A nats-server of one's own, on loopback and a free port. NATS_SERVER is the program's path.
#pragma once

#include <stdlib.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "process.hpp"

class NatsServer {
 public:
  /// `configuration` is the text of a server configuration file.
  explicit NatsServer(const std::string& configuration = "") {
    directory_ = (std::filesystem::temp_directory_path() / "eventsys-nats-XXXXXX").string();
    if (::mkdtemp(directory_.data()) == nullptr) {
      throw std::runtime_error("cannot make " + directory_);
    }
    configure(configuration);
    start();
  }
  ~NatsServer() {
    kill();
    std::filesystem::remove_all(directory_);
  }

  std::string url() const { return "nats://127.0.0.1:" + port_; }
  Process& process() { return *process_; }

  void kill() { process_.reset(); }

  /// For the next start.
  void configure(const std::string& configuration) const {
    std::ofstream(directory_ + "/config") << "server_name: test\n" << configuration << '\n';
  }

  /// The first start lets the server choose its port, and later ones use the same.
  void start() {
    const std::string log = directory_ + "/log";
    std::filesystem::remove(log);
    process_ = std::make_unique<Process>(std::vector<std::string>{
        NATS_SERVER, "-a", "127.0.0.1", "-p", port_, "-c", directory_ + "/config", "-l", log});
    const std::string listening = "client connections on 127.0.0.1:";
    std::string text;
    for (int attempt = 0; attempt < 4000; ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      std::getline(std::ifstream(log), text, '\0');
      if (text.find("Server is ready") == std::string::npos) continue;
      port_ = std::to_string(std::stoi(text.substr(text.find(listening) + listening.size())));
      return;
    }
    throw std::runtime_error("nats-server did not start:\n" + text);
  }

 private:
  std::string directory_;
  std::string port_ = "-1";
  std::unique_ptr<Process> process_;
};
