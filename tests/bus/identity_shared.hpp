#pragma once

#include <eventsys/bus.hpp>

namespace game {
DECLARE_EVENT_TRAIT(Shared, int);
}

void subscribe_elsewhere(ev::Bus& bus, int& hidden_calls, int& shared_calls);
void raise_hidden_elsewhere(ev::Bus& bus);
