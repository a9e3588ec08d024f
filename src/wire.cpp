#include <eventsys/wire.hpp>
