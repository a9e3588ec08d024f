#include <eventsys/lua.hpp>
