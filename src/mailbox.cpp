#include <eventsys/mailbox.hpp>
