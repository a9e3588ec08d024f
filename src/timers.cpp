#include <eventsys/timers.hpp>
