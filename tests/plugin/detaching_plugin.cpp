// A plugin that leaves all that it can on its host's bus, and ends it with one call.
#define IN_PLUGIN
#include <eventsys/mailbox.hpp>
#include <eventsys/plugin.hpp>
#include <eventsys/routing.hpp>
#include <eventsys/timers.hpp>

#include "plugin_api.hpp"

namespace {

struct Private {};

struct Oracle {
  void answer(int, int& reply) { reply = 1; }
} oracle;

struct Idle : ev::Observer {
} observer;

/// Its destructor posts another, some times over.
struct Phoenix {
  Phoenix(ev::Bus& home, int lives) : bus(&home), left(lives) {}
  Phoenix(const Phoenix&) = delete;
  Phoenix& operator=(const Phoenix&) = delete;
  ~Phoenix() {
    if (left != 0) bus->post<Phoenix>(*bus, left - 1);
  }
  ev::Bus* bus;
  int left;
};

const char* const long_text = "a text that is too long for a string to hold in place";

Host& host_of(ev::Bus& bus) {
  Host* host = nullptr;
  bus.raise<HostWanted>(host);
  return *host;
}

}  // namespace

EXPORT void plugin_start(ev::Bus& bus) {
  Host& host = host_of(bus);
  const std::string text = long_text;
  bus.subscribe<Asked>(&oracle, &Oracle::answer);
  bus.subscribe<Asked>(host.owner, &Host::Owner::answer, ev::once);
  bus.at(1).subscribe<Told>([text] { std::abort(); }).pause();
  bus.subscribe<Told>(ev::while_alive(host.owner, [] { std::abort(); }), ev::before_keys);
  bus.observe(observer).release();
  bus.retain<Private>(ev::per_key);
  bus.at(1).raise(Private{});
  bus.set_error_handler([](const ev::Error&) { std::abort(); });

  bus.post(Told{text});
  bus.at(1).post(Quoting{long_text});
  bus.post_latest(Quoting{long_text});
  host.timers->after(std::chrono::seconds(1), Told{text});
  host.timers->at(1).every(std::chrono::seconds(1), Quoting{long_text});
  host.sender->post(Told{text});
  host.sender->post(Quoting{long_text});
  host.mailbox->post(Told{text});
  host.mailbox->at(1).post(Quoting{long_text});
  host.mailbox->sender(ev::growing).post(Private{});
  host.mailbox->on_wake([text] {});
}

EXPORT void plugin_post(ev::Bus& bus) {
  Host& host = host_of(bus);
  for (int each = 0; each < 2; ++each) {
    bus.post(Quoting{long_text});
    host.timers->every(std::chrono::seconds(1), Quoting{long_text});
    host.sender->post(Quoting{long_text});
    host.mailbox->post(Quoting{long_text});
  }
}

EXPORT void plugin_retain(ev::Bus& bus) { bus.retain<Quoting>(ev::per_key); }

EXPORT void plugin_route(ev::Bus& bus) {
  using Texts = ev::AnyOf<Told, Quoting>;
  bus.subscribe<Texts>([] { std::abort(); });
  ev::bubble<Texts>(bus, [](ev::EventKey) -> ev::EventKey { std::abort(); });
}

EXPORT void plugin_make_timers(ev::Bus& bus) { host_of(bus).timers = new ev::Timers(bus); }

EXPORT void plugin_make_owner(ev::Bus& bus) {
  host_of(bus).owner.reset(new Host::Owner, [](Host::Owner* owner) { delete owner; });
}

EXPORT void plugin_post_phoenix(ev::Bus& bus) { bus.post<Phoenix>(bus, host_of(bus).lives); }

EXPORT void plugin_stop(ev::Bus& bus) {
  Host& host = host_of(bus);
  host.ended = ev::detach_module(bus);
}
