// The compiled bodies of eventsys/plugin.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/plugin/detach.ipp>
