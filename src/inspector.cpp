#include <eventsys/inspector.hpp>
