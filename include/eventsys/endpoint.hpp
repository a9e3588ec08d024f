// Kept for programs that include it. The calls of a Bus and a KeyedBus are declared in bus.hpp.
#pragma once

#include "bus.hpp"
