// A link over NATS against plain nats.c, with the same server, subjects and bytes. Each side has
// one connection that sends and one that receives, on another thread.
#include "table.hpp"

#ifdef NATS_SERVER
#include <atomic>
#include <chrono>
#include <eventsys/nats.hpp>
#include <semaphore>
#include <stdexcept>
#include <string>
#include <thread>

#include "support/nats_server.hpp"

namespace {

using namespace std::chrono_literals;

DECLARE_EVENT_TRAIT(Hit, int, int);
DECLARE_EVENT_TRAIT(Locate, float, float, unsigned&);

constexpr int burst = 50'000;
constexpr int round_trips = 200;

ev::NatsOptions options(bool send_at_once) {
  static const NatsServer server;
  ev::NatsOptions chosen;
  chosen.url = server.url();
  chosen.send_at_once = send_at_once;
  return chosen;
}

struct Peer {
  explicit Peer(bool send_at_once) : nats(options(send_at_once)) {}

  ev::Bus bus;
  ev::NatsTransport nats;
  ev::Link link{bus, nats};

  std::jthread poll_on_a_thread() {
    return std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (link.wait_for(10ms)) link.poll();
      }
    });
  }
};

/// Counts a burst on one thread, and tells another when it is complete.
struct Burst {
  void count() {
    if (++heard % burst == 0) complete.release();
  }
  int heard = 0;
  std::binary_semaphore complete{0};
};

/// What a link sends for whatever `act` does with it and its bus.
template <class Act>
std::string bytes_of(Act act) {
  struct Capture : ev::Transport {
    void send(const ev::Outgoing& message) override { bytes.assign(message.data, message.size); }
    using Transport::inbox;
    std::string bytes;
  } capture;
  ev::Bus bus;
  ev::Link link(bus, capture);
  act(bus, link, *capture.inbox());
  return capture.bytes;
}

void check(natsStatus status) {
  if (status != NATS_OK) throw std::runtime_error(natsStatus_GetText(status));
}

class Raw {
 public:
  explicit Raw(bool send_at_once) {
    natsOptions* set = nullptr;
    check(natsOptions_Create(&set));
    check(natsOptions_SetURL(set, options(send_at_once).url.c_str()));
    check(natsOptions_SetSendAsap(set, send_at_once));
    check(natsConnection_Connect(&connection, set));
    natsOptions_Destroy(set);
  }
  Raw(const Raw&) = delete;
  Raw& operator=(const Raw&) = delete;
  ~Raw() {
    if (subscription_ != nullptr) {
      natsSubscription_Drain(subscription_);
      natsSubscription_WaitForDrainCompletion(subscription_, 0);
    }
    natsSubscription_Destroy(subscription_);
    natsConnection_Destroy(connection);
  }

  void subscribe(const char* subject, natsMsgHandler handler, void* closure) {
    check(natsConnection_Subscribe(&subscription_, connection, subject, handler, closure));
    check(natsConnection_Flush(connection));
  }

  natsConnection* connection = nullptr;

 private:
  natsSubscription* subscription_ = nullptr;
};

void share(benchmark::State& state) {
  Burst heard;
  Peer sender(false);
  Peer receiver(false);
  sender.link.share<Hit>();
  receiver.link.accept<Hit>();
  receiver.bus.subscribe<Hit>([&heard](int, int) { heard.count(); });
  const std::jthread polling = receiver.poll_on_a_thread();
  for ([[maybe_unused]] auto iteration : state) {
    for (int sent = 0; sent < burst; ++sent) sender.bus.raise<Hit>(1037, 576);
    if (!heard.complete.try_acquire_for(10s)) return state.SkipWithError("messages were lost");
  }
}

void raw_publish(benchmark::State& state) {
  const std::string bytes = bytes_of([](ev::Bus& bus, ev::Link& link, ev::Inbox&) {
    link.share<Hit>();
    bus.raise<Hit>(1037, 576);
  });
  Burst heard;
  const Raw sender(false);
  Raw receiver(false);
  const auto count = [](natsConnection*, natsSubscription*, natsMsg* message, void* closure) {
    natsMsg_Destroy(message);
    static_cast<Burst*>(closure)->count();
  };
  receiver.subscribe("eventsys.event.Hit", count, &heard);
  for ([[maybe_unused]] auto iteration : state) {
    for (int sent = 0; sent < burst; ++sent) {
      check(natsConnection_Publish(sender.connection, "eventsys.event.Hit", bytes.data(),
                                   static_cast<int>(bytes.size())));
    }
    if (!heard.complete.try_acquire_for(10s)) return state.SkipWithError("messages were lost");
  }
}

void locate(float, float, unsigned& cell) { cell = 0x00900103; }

template <bool SendAtOnce>
void call(benchmark::State& state) {
  Peer caller(SendAtOnce);
  Peer worker(SendAtOnce);
  worker.link.serve<Locate>();
  worker.bus.subscribe<Locate>(locate);
  const std::jthread polling = worker.poll_on_a_thread();
  for ([[maybe_unused]] auto iteration : state) {
    for (int trip = 0; trip < round_trips; ++trip) {
      bool replied = false;
      caller.link.call<Locate>(1037, 576, 0).then([&replied](const ev::Reply<Locate>& reply) {
        replied = bool(reply);
      });
      do {
        caller.link.wait_for(10s);
      } while (caller.link.poll() == 0);
      if (!replied) return state.SkipWithError("a call failed");
    }
  }
}

void raw_request(benchmark::State& state) {
  const std::string request = bytes_of([](ev::Bus&, ev::Link& link, ev::Inbox&) {
    link.call<Locate>(1037, 576, 0).then([](const ev::Reply<Locate>&) {});
  });
  std::string reply = bytes_of([&request](ev::Bus& bus, ev::Link& link, ev::Inbox& inbox) {
    link.serve<Locate>();
    bus.subscribe<Locate>(locate);
    inbox.receive(request.data(), request.size());
    link.poll();
  });
  const Raw caller(true);
  Raw worker(true);
  const auto answer = [](natsConnection* connection, natsSubscription*, natsMsg* message,
                         void* closure) {
    const std::string& bytes = *static_cast<std::string*>(closure);
    natsConnection_Publish(connection, natsMsg_GetReply(message), bytes.data(),
                           static_cast<int>(bytes.size()));
    natsMsg_Destroy(message);
  };
  worker.subscribe("eventsys.call.Locate", answer, &reply);
  for ([[maybe_unused]] auto iteration : state) {
    for (int trip = 0; trip < round_trips; ++trip) {
      natsMsg* message = nullptr;
      check(natsConnection_Request(&message, caller.connection, "eventsys.call.Locate",
                                   request.data(), static_cast<int>(request.size()), 10'000));
      natsMsg_Destroy(message);
    }
  }
}

const bench::Section rows(70, [] {
  bench::work("Share an event over NATS", burst)
      .ours(share)
      .peer("nats.c publish", raw_publish, 1 / 0.7);
  bench::work("Call over NATS, with send_at_once", round_trips)
      .ours(call<true>)
      .peer("nats.c request", raw_request, 1.3);
  bench::work("Call over NATS, on a link that gathers its messages", round_trips)
      .ours(call<false>)
      .peer("nats.c request", raw_request);
});

}  // namespace
#else
#include <cstdio>

const bench::Section nats_skipped(70, [] {
  std::puts("NATS is skipped: msgpack-cxx, nats.c or nats-server is not installed.");
});
#endif
