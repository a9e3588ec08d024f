#include <eventsys/trace.hpp>
