// Compiles only with msgpack-cxx's flags, and links only with nats.c.
#include <eventsys/nats.hpp>
#include <eventsys/record.hpp>

int main() { return nats_GetVersionNumber() == NATS_VERSION_NUMBER ? 0 : 1; }
