// Static objects use the default bus before and after main, and leak nothing.
#include <cstdio>

// Constructed before anything of eventsys in this file, and so destroyed after it.
static struct Early {
  Early();
  ~Early();
  void hear(int step) { heard += step; }
  int heard = 0;
} early;

#include <eventsys.h>

DECLARE_EVENT_TRAIT(Stepped, int);

namespace {

struct Late : ev::Listener {
  Late() { ev::subscribe_event<Stepped>(this, &Late::hear); }
  ~Late() { ev::raise_event<Stepped>(10); }
  void hear(int) {}
} late;

}  // namespace

Early::Early() {
  ev::subscribe_event<Stepped>(this, &Early::hear);
  ev::raise_event<Stepped>(1);
}

Early::~Early() {
  ev::raise_event<Stepped>(100);
  std::printf("heard %d, ended %d; ", heard,
              static_cast<int>(ev::unsubscribe_event<Stepped>(this)));
}

int main() { ev::raise_event<Stepped>(1000); }
