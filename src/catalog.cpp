// The compiled bodies of eventsys/catalog.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/catalog/assign.ipp>
#include <eventsys/detail/catalog/catalog.ipp>
#include <eventsys/detail/catalog/entry.ipp>
#include <eventsys/detail/catalog/rewrite.ipp>
#include <eventsys/detail/catalog/schema.ipp>
#include <eventsys/detail/catalog/snapshot.ipp>
#include <eventsys/detail/catalog/state.ipp>
#include <eventsys/detail/catalog/typed.ipp>
#include <eventsys/detail/catalog/value.ipp>
#include <eventsys/detail/catalog/wording.ipp>
