#include <eventsys/plugin.hpp>
