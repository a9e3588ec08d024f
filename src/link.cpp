#include <eventsys/link.hpp>
