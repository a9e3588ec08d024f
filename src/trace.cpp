// The compiled bodies of eventsys/trace.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/trace/address.ipp>
#include <eventsys/detail/trace/causes.ipp>
#include <eventsys/detail/trace/chrome.ipp>
#include <eventsys/detail/trace/collector.ipp>
#include <eventsys/detail/trace/dot.ipp>
#include <eventsys/detail/trace/handler_name.ipp>
#include <eventsys/detail/trace/report.ipp>
#include <eventsys/detail/trace/subprocess.ipp>
#include <eventsys/detail/trace/symboliser.ipp>
#include <eventsys/detail/trace/text.ipp>
#include <eventsys/detail/trace/totals.ipp>
#include <eventsys/detail/trace/trace.ipp>
