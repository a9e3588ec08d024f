// The compiled bodies of eventsys/inspector.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/inspector/events.ipp>
#include <eventsys/detail/inspector/fields_text.ipp>
#include <eventsys/detail/inspector/filters.ipp>
#include <eventsys/detail/inspector/form.ipp>
#include <eventsys/detail/inspector/inspector.ipp>
#include <eventsys/detail/inspector/key_labels.ipp>
#include <eventsys/detail/inspector/listener_times.ipp>
#include <eventsys/detail/inspector/listeners.ipp>
#include <eventsys/detail/inspector/log.ipp>
#include <eventsys/detail/inspector/log_view.ipp>
#include <eventsys/detail/inspector/panel.ipp>
#include <eventsys/detail/inspector/pending_table.ipp>
#include <eventsys/detail/inspector/roster.ipp>
#include <eventsys/detail/inspector/typing.ipp>
#include <eventsys/detail/inspector/widgets.ipp>
