// The names of a struct's fields, from the text of its EVENTSYS_FIELDS.
#pragma once

#include <string>
#include <vector>

#include "../support/scope.hpp"
#include "shape.hpp"

namespace ev {
namespace detail {

using Names = std::vector<std::string>;

/// Remembers `names_of`. The text of a name never moves, and stays when its module goes.
class FieldNames : NonCopyable {
 public:
  const std::string* of(const Parts& fields) {
    for (const Known& known : known_) {
      if (known.text == fields.names && known.names.size() == fields.count)
        return known.names.data();
    }
    return learn(fields);
  }

  /// For when a module may have gone, and another may take its addresses.
  void forget_addresses() noexcept;

 private:
  struct Known {
    const char* text;  // Only ever compared.
    Names names;
  };

  const std::string* learn(const Parts& fields);

  std::vector<Known> known_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "names.ipp"
#endif
