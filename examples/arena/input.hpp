// Where the events from outside come from, other than a window or a recording.
#pragma once

#include <eventsys/mailbox.hpp>
#include <random>
#include <thread>

#include "events.hpp"

/// Stands for a thread that reads assets, and reports each one.
class Loader {
 public:
  static constexpr int assets = 4;

  explicit Loader(ev::Bus& bus) : mailbox_(bus), thread_(&Loader::load, this) {}
  ~Loader() { thread_.join(); }

  /// Raises the reports that have come.
  void poll() { reports_ += mailbox_.drain(); }

  /// Waits for them all, so that the frame in which they come does not depend on timing.
  void finish() {
    while (reports_ < assets && mailbox_.wait_for(std::chrono::minutes(1))) poll();
  }

 private:
  void load() {
    for (int done = 1; done <= assets; ++done) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      mailbox_.post<Loaded>(done, assets);
    }
  }

  ev::Mailbox mailbox_;
  std::thread thread_;
  std::size_t reports_ = 0;
};

/// Plays when there is no window.
class Autopilot {
 public:
  explicit Autopilot(std::uint32_t seed) : random_(~seed) {}

  void play(ev::Bus& bus, std::uint32_t frame) {
    if (frame == 100) bus.raise(Key::hud);
    if (frame % 200 == 150 || frame % 200 == 170) bus.raise(Key::pause);
    if (frame % 200 == 155) bus.raise(Key::hud);  // The menu swallows this, and the next click.
    if (frame % 20 == 0) {
      bus.raise(Click{
          {static_cast<int>(random_() % field_width), static_cast<int>(random_() % field_height)}});
    }
  }

 private:
  std::mt19937 random_;
};
