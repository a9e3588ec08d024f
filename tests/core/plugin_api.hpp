// What the host and its plugin share.
#pragma once

#include <eventsys.h>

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

// Only a plugin knows what a World is.
struct World;
DECLARE_EVENT_TRAIT(Entered, const World&);

#if defined(_WIN32)
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

using PluginCall = void(ev::Bus&);
