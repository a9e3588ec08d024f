// The compiled bodies of eventsys/testing.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/testing/testing.ipp>
