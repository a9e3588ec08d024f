// How the standard library's strings, containers and wrappers are written and read.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <iterator>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "codec.hpp"

#if EVENTSYS_STANDARD >= 201703L
#define EVENTSYS_HAS_VOCABULARY_TYPES 1
#include <optional>
#include <variant>
#else
#define EVENTSYS_HAS_VOCABULARY_TYPES 0
#endif

namespace ev {
namespace detail {

template <class T>
struct IsByte : Flag<std::is_same<T, char>::value || std::is_same<T, unsigned char>::value> {};

template <class Range>
std::size_t count_of(const Range& items) {
  return static_cast<std::size_t>(std::distance(std::begin(items), std::end(items)));
}

template <class Item, class Range>
void write_items(Writer& writer, const Range& items, std::size_t count) {
  writer.open(count);
  for (const auto& item : items) Codec<Item>::write(writer, item);
  writer.close();
}

template <class T, class Item, std::size_t Count>
struct FixedCodec : Verdict<flaw_of<Item>()> {
  static void write(Writer& writer, const T& items) { write_items<Item>(writer, items, Count); }
  static void read(Reader& reader, T& items) {
    if (read_bytes(reader, items, Flag<IsByte<Item>::value>())) return;
    reader.open_exactly(Count);
    for (Item& item : items) Codec<Item>::read(reader, item);
  }

 private:
  static bool read_bytes(Reader&, T&, std::false_type) { return false; }
  static bool read_bytes(Reader& reader, T& items, std::true_type) {
    if (!reader.is_at_text()) return false;
    Text bytes = reader.text();
    if (bytes.size != Count) {
      reader.fail_at(reader.position() - 1,
                     "expected " + decimal(Count) + " bytes but found " + decimal(bytes.size));
    }
    for (Item& item : items) item = static_cast<Item>(*bytes.data++);
    return true;
  }
};

template <class Item, std::size_t Count>
struct Codec<Item[Count]> : FixedCodec<Item[Count], Item, Count> {};
template <class Item, std::size_t Count>
struct Codec<std::array<Item, Count>> : FixedCodec<std::array<Item, Count>, Item, Count> {};

template <class Visit, class Tuple, std::size_t... I>
auto spread_over(const Visit& visit, Tuple& tuple, Indices<I...>)
    -> decltype(visit(std::get<I>(tuple)...)) {
  static_cast<void>(tuple);
  return visit(std::get<I>(tuple)...);
}

template <class... Items>
using IndicesOf = typename CountTo<sizeof...(Items)>::Type;

template <class... Items>
struct TupleCodec : Verdict<flaw_of<Items...>()> {
  template <class T>
  static void write(Writer& writer, const T& items) {
    spread_over(FieldWriter{writer}, items, IndicesOf<Items...>());
  }
  template <class T>
  static void read(Reader& reader, T& items) {
    if (reader.peek().children() != sizeof...(Items)) reader.open_exactly(sizeof...(Items));
    spread_over(FieldReader{reader}, items, IndicesOf<Items...>());
  }
};

template <class... Items>
struct Codec<std::tuple<Items...>> : TupleCodec<Items...> {};
template <class First, class Second>
struct Codec<std::pair<First, Second>> : TupleCodec<First, Second> {};

template <class T>
struct WithoutConstKey {
  using Type = T;
};
template <class Key, class Value>
struct WithoutConstKey<std::pair<const Key, Value>> {
  using Type = std::pair<Key, Value>;
};

/// Estimates what reading a container allocates: its items, first in a vector and then in nodes.
template <class T, class Item>
struct Footprint {
  template <class ReaderOrWriter>
  static void claim(ReaderOrWriter& budget, std::size_t count) {
    budget.claim(count, 2 * sizeof(Item) + 4 * sizeof(void*));
  }
};
template <class Item>
struct Footprint<std::vector<Item>, Item> {
  template <class ReaderOrWriter>
  static void claim(ReaderOrWriter& budget, std::size_t count) {
    budget.claim(count, sizeof(Item));
  }
};
template <class Item, class Allocator>
struct Footprint<std::deque<Item, Allocator>, Item> {
  template <class ReaderOrWriter>
  static void claim(ReaderOrWriter& budget, std::size_t count) {
    budget.claim(count, 2 * sizeof(Item));
    budget.claim(1, 4096 + 16 * sizeof(Item));  // Its first block, at the largest in use.
  }
};

/// Any container is written as an array. So is a map, of pairs: few libraries read MessagePack maps
/// whose keys repeat or are not strings.
template <class T, class Item = typename WithoutConstKey<typename T::value_type>::Type>
struct ContainerCodec : Verdict<flaw_of<Item>()> {
  static void write(Writer& writer, const T& items) {
    const std::size_t count = count_of(items);
    Footprint<T, Item>::claim(writer, count);
    write_items<Item>(writer, items, count);
  }

  static void read(Reader& reader, T& container) {
    const std::size_t start = reader.position();
    const bool from_map = IsMap::value && reader.peek().type == Token::map;
    const std::size_t count = from_map ? reader.take().size : reader.open_sequence();
    Footprint<T, Item>::claim(reader, count);
    std::vector<Item> items;
    items.reserve(count);
    while (items.size() < count) {
      Item item = Item();
      from_map ? read_entry(reader, item, IsMap()) : Codec<Item>::read(reader, item);
      items.push_back(std::move(item));
    }
    assign(container, items);
    if (count_of(container) != count) reader.fail_at(start, "a set or map holds one key twice");
  }

 private:
  using IsMap = Flag<!std::is_same<Item, typename T::value_type>::value>;

  static void read_entry(Reader&, Item&, std::false_type) {}
  static void read_entry(Reader& reader, Item& entry, std::true_type) {
    Codec<typename Item::first_type>::read(reader, entry.first);
    Codec<typename Item::second_type>::read(reader, entry.second);
  }

  static void assign(std::vector<Item>& container, std::vector<Item>& items) noexcept {
    container.swap(items);
  }
  template <class Other>
  static void assign(Other& container, std::vector<Item>& items) {
    container = T(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
  }
};

template <class T, void (Writer::*Write)(Text)>
struct BytesCodec : Sound {
  static void write(Writer& writer, const T& bytes) {
    writer.claim(bytes.size(), 1);
    (writer.*Write)(Text{reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  static void read(Reader& reader, T& bytes) {
    if (reader.take_nil()) return bytes.clear();
    const Text text = reader.text();
    reader.claim(text.size, 1);
    const auto* first = reinterpret_cast<const typename T::value_type*>(text.data);
    bytes.assign(first, first + text.size);
  }
};

template <class T>
struct OwnerCodec : ContainerCodec<T> {};
template <class Item, class Allocator>
struct OwnerCodec<std::vector<Item, Allocator>>
    : Select<IsByte<Item>::value, BytesCodec<std::vector<Item, Allocator>, &Writer::binary>,
             ContainerCodec<std::vector<Item, Allocator>>> {};
template <class Char, class Traits, class Allocator>
struct OwnerCodec<std::basic_string<Char, Traits, Allocator>>
    : Select<IsByte<Char>::value,
             BytesCodec<std::basic_string<Char, Traits, Allocator>, &Writer::text>,
             ContainerCodec<std::basic_string<Char, Traits, Allocator>>> {};

// An allocator tells a container from a view. A struct that derives from one may list its fields.
template <class T>
struct Codec<T, If<sizeof(typename T::allocator_type) != 0 && std::is_void<FieldsOf<T>>::value>>
    : OwnerCodec<T> {};

#if EVENTSYS_HAS_VOCABULARY_TYPES
template <>
struct IsByte<std::byte> : std::true_type {};

template <class T>
struct Codec<std::optional<T>> : Verdict<flaw_of<T>()> {
  static void write(Writer& writer, const std::optional<T>& value) {
    value ? Codec<T>::write(writer, *value) : writer.null();
  }
  static void read(Reader& reader, std::optional<T>& value) {
    reader.take_nil() ? value.reset() : Codec<T>::read(reader, value.emplace());
  }
};

// Nil could stand for either level.
template <class T>
struct Codec<std::optional<std::optional<T>>> : Refused<Flaw::unportable> {};

template <class... Choices>
struct Codec<std::variant<Choices...>> : Verdict<flaw_of<Choices...>()> {
  using Variant = std::variant<Choices...>;

  static void write(Writer& writer, const Variant& value) {
    if (value.valueless_by_exception()) throw WireFault("it holds a variant without a value");
    std::visit([&](const auto& choice) { FieldWriter{writer}(value.index(), choice); }, value);
  }
  static void read(Reader& reader, Variant& value) {
    reader.open_exactly(2);
    read_choice(reader, value, reader.integer(0, sizeof...(Choices) - 1), IndicesOf<Choices...>());
  }

 private:
  template <std::size_t... I>
  static void read_choice(Reader& reader, Variant& value, std::uint64_t index, Indices<I...>) {
    ((index == I ? Codec<Choices>::read(reader, value.template emplace<I>()) : void()), ...);
  }
};
#endif

}  // namespace detail
}  // namespace ev
