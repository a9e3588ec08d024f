#include <eventsys/nats.hpp>
