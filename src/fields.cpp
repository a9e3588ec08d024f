// The compiled bodies of eventsys/fields.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/fields/names.ipp>
#include <eventsys/detail/fields/shape.ipp>
#include <eventsys/detail/fields/wire_name.ipp>
