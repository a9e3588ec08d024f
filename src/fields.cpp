#include <eventsys/fields.hpp>
