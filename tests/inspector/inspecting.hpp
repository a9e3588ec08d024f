// An inspector on a screen, over a bus with a catalog.
#pragma once

#include <eventsys/inspector.hpp>
#include <functional>
#include <memory>

#include "catalog/exposed.hpp"
#include "screen.hpp"

struct Shield {
  void absorb(const Damage&) { ++hits; }
  int hits = 0;
};

enum class MobId {};

struct Inspecting : Exposed {
  void hit(int amount, ev::EventKey key, const char* source = "trap") {
    Damage damage;
    damage.amount = amount;
    damage.source = source;
    bus.at(key).raise(damage);
  }

  std::unique_ptr<ev::Inspector> inspector{new ev::Inspector(catalog)};
  std::function<void()> each_frame = [] {};
  Screen screen{[this] {
    each_frame();
    if (inspector) inspector->draw();
  }};
};
