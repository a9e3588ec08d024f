#include <eventsys/enet.hpp>
