#include <eventsys/bus.hpp>
