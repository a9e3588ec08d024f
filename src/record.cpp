#include <eventsys/record.hpp>
