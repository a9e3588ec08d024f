// Records as text.
#pragma once

#include <string>

#include "reader.hpp"

namespace ev {
namespace detail {

std::string show_event(RecordingReader& file);
std::string show_peer(const PeerChange& change);
std::string show_moment(const Moment& moment);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "print.ipp"
#endif
