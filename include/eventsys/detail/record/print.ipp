// The bodies for print.hpp.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <locale>
#include <sstream>

#include "print.hpp"

namespace ev {
namespace detail {

/// With as few digits as give the same number back.
template <class Float>
std::string show_float(Float value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  for (int digits = std::numeric_limits<Float>::digits10;; ++digits) {
    std::stringstream stream;
    stream.imbue(std::locale::classic());
    stream.precision(digits);
    stream << value;
    Float again = 0;
    if ((stream >> again && again == value) || digits == std::numeric_limits<Float>::max_digits10) {
      const std::string text = stream.str();
      return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
  }
}

/// Appends the reader's next value to `line`.
inline void show_value(Reader& reader, std::string& line) {
  const Token& token = reader.take();
  switch (token.type) {
    case Token::boolean:
      line += token.bits != 0 ? "true" : "false";
      break;
    case Token::float32:
      line += show_float(token.as_float);
      break;
    case Token::float64:
      line += show_float(token.as_double);
      break;
    case Token::string:
      line += quote(token.text());
      break;
    case Token::binary:
    case Token::extension:
      line += '<';
      for (std::uint32_t at = 0; at < token.size; ++at) append_hex(line, token.data[at]);
      line += '>';
      break;
    case Token::array:
    case Token::map:
      line += token.type == Token::map ? '{' : '[';
      for (std::uint64_t at = 0; at < token.children(); ++at) {
        if (at != 0) line += token.type == Token::map && at % 2 == 1 ? ": " : ", ";
        show_value(reader, line);
      }
      line += token.type == Token::map ? '}' : ']';
      break;
    default:
      line += token.describe();
  }
}

EVENTSYS_IMPL std::string show_event(RecordingReader& file) {
  const char* const verbs[] = {"raise ", "post ", "post_latest ", "receive "};
  const EventHead& event = file.event();
  std::string line = file.version() > 1 ? verbs[static_cast<int>(event.kind)] : "";
  line += show_name(file.name()) + ' ';
  if (event.key.has_value()) {
    line += "at " + signed_decimal(static_cast<std::int64_t>(event.key.value())) + ' ';
  }
  if (event.peer == PeerId::server) {
    line += "from the server ";
  } else if (event.peer != PeerId::none) {
    line += "from peer " + decimal(static_cast<std::uint64_t>(event.peer)) + ' ';
  }
  show_value(file.arguments(), line);
  return line;
}

EVENTSYS_IMPL std::string show_peer(const PeerChange& change) {
  return "peer " + decimal(static_cast<std::uint64_t>(change.peer)) +
         (change.is_present ? " joins" : " leaves") +
         (change.server != 0 ? " server " + decimal(change.server) : "");
}

EVENTSYS_IMPL std::string show_moment(const Moment& moment) {
  const LoopCounts& counts = moment.counts;
  std::string line =
      "-- drains " + decimal(counts.drains) + ", advances " + decimal(counts.advances);
  if (counts.mailbox_drains != 0) line += ", mailbox drains " + decimal(counts.mailbox_drains);
  if (moment.source == InputSource::link) line += ", polls " + decimal(counts.polls);
  if (moment.source == InputSource::timer || moment.progress.all != 0) {
    line += (moment.source == InputSource::timer ? ", other timers " : ", other posts ") +
            decimal(moment.progress.all);
  }
  return moment.depth != 0 ? line + ", depth " + decimal(moment.depth) : line;
}

}  // namespace detail
}  // namespace ev
