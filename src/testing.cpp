#include <eventsys/testing.hpp>
