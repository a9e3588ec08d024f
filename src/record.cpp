// The compiled bodies of eventsys/record.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/record/checksum.ipp>
#include <eventsys/detail/record/file.ipp>
#include <eventsys/detail/record/format.ipp>
#include <eventsys/detail/record/lineage.ipp>
#include <eventsys/detail/record/loop.ipp>
#include <eventsys/detail/record/pieces.ipp>
#include <eventsys/detail/record/player.ipp>
#include <eventsys/detail/record/post_set.ipp>
#include <eventsys/detail/record/print.ipp>
#include <eventsys/detail/record/reader.ipp>
#include <eventsys/detail/record/record.ipp>
#include <eventsys/detail/record/results.ipp>
#include <eventsys/detail/record/tracked.ipp>
#include <eventsys/detail/record/writer.ipp>
