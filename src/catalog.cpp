#include <eventsys/catalog.hpp>
