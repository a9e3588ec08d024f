// What the host and its plugin share.
#pragma once

#include <eventsys.h>

#include <memory>
#include <string>

DECLARE_EVENT_TRAIT(Asked, int, int&);
struct Told {
  std::string text;
};

// The plugin was built against other versions of these two.
#if defined(IN_PLUGIN)
struct Grown {
  int before, added;
};
DECLARE_EVENT_TRAIT(Retyped, float);
#else
struct Grown {
  int before;
};
DECLARE_EVENT_TRAIT(Retyped, int);
#endif

enum class Side { left };

// Only a plugin knows what a World is.
struct World;
DECLARE_EVENT_TRAIT(Entered, const World&);

/// Needs no destructor, and yet may point into a plugin.
struct Quoting {
  const char* text;
};

namespace ev {
class Mailbox;
class Sender;
class Timers;
}  // namespace ev

struct Host {
  struct Owner {
    void answer(int, int& reply) { reply = 2; }
  };
  ev::Timers* timers;
  ev::Mailbox* mailbox;
  ev::Sender* sender;
  std::shared_ptr<Owner> owner;
  int lives;
  std::size_t ended;
};
DECLARE_EVENT_TRAIT(HostWanted, Host*&);

#if defined(_WIN32)
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

using PluginCall = void(ev::Bus&);
