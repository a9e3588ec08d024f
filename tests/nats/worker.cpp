// Serves Divide over NATS, and shares back each Sample: nats_worker URL [RECORDING]
// It records its calls, a frame for each poll. A division by 666 kills it in mid-call.
#include <csignal>
#include <cstdio>
#include <eventsys/nats.hpp>
#include <eventsys/record.hpp>
#include <fstream>

#include "support/wire_events.hpp"

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  ev::NatsOptions options;
  options.url = argv[1];
  ev::NatsTransport nats(options);
  ev::Bus bus;
  bus.set_error_handler([](const ev::Error& error) { std::puts(error.what()); });
  std::ofstream file(argc > 2 ? argv[2] : "/dev/null", std::ios::binary);
  ev::Recorder recorder(bus, file);
  recorder.track<Divide>();

  ev::Link link(bus, nats);
  bus.subscribe<Divide>([](int, int divisor, int&, std::string&) {
    if (divisor == 666) std::raise(SIGKILL);
  });
  bus.subscribe<Divide>(divide);
  bus.at(1).subscribe<Sample>([&bus](const Sample& sample) { bus.at(-2).raise(sample); });
  link.share<Sample>();
  link.accept<Sample>();
  link.serve<Divide>();
  while (link.is_open()) {
    link.wait_for(std::chrono::hours(1));
    if (link.poll() != 0) recorder.next_frame();
  }
}
