// The Shapes of the standard library's strings, containers and wrappers.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "describe.hpp"
#include "hashed.hpp"

#if EVENTSYS_STANDARD >= 201703L
#include <optional>
#include <variant>
#endif

namespace ev {
namespace detail {

template <class T>
struct IsByte : Flag<std::is_same<T, char>::value || std::is_same<T, unsigned char>::value> {};

template <class T, class Item, std::size_t Count>
struct DescribeArray : Verdict<flaw_of<Item>()> {
  using Written = T;

  template <class Use>
  static bool pass(const void* object, Use use) {
    for (const Item& item : *static_cast<const T*>(object)) {
      if (!use(item)) return false;
    }
    return true;
  }
  static bool read(const void* object, Visit visit) {
    return pass(object, ReadFields{visit, nullptr});
  }
  template <Usage>
  static bool write(void* object, std::size_t, Visit visit) {
    return pass(object, WriteItems{visit, nullptr});
  }
  static constexpr Shape shape() {
    return shape_with_parts<DescribeArray>(FieldKind::array, Count,
                                           IsByte<Item>::value ? unsigned{Shape::holds_bytes} : 0U);
  }
};

template <class Item, std::size_t Count>
struct Describe<Item[Count]> : DescribeArray<Item[Count], Item, Count> {};
template <class Item, std::size_t Count>
struct Describe<std::array<Item, Count>> : DescribeArray<std::array<Item, Count>, Item, Count> {};

template <class Use, class Tuple, std::size_t... I>
auto spread_over(const Use& use, Tuple& tuple, Indices<I...>)
    -> decltype(use(std::get<I>(tuple)...)) {
  static_cast<void>(tuple);
  return use(std::get<I>(tuple)...);
}

template <class... Items>
using IndicesOf = typename CountTo<sizeof...(Items)>::Type;

template <class T, class... Items>
struct DescribeTuple : Verdict<flaw_of<Items...>()> {
  using Written = T;

  static bool read(const void* object, Visit visit) {
    return spread_over(ReadFields{visit, nullptr}, *static_cast<const T*>(object),
                       IndicesOf<Items...>());
  }
  template <Usage For>
  static bool write(void* object, std::size_t, Visit visit) {
    return spread_over(PassListedFields<For>{visit, nullptr}, *static_cast<T*>(object),
                       IndicesOf<Items...>());
  }
  static constexpr Shape shape() {
    return shape_with_parts<DescribeTuple>(FieldKind::tuple, sizeof...(Items));
  }
};

template <class... Items>
struct Describe<std::tuple<Items...>> : DescribeTuple<std::tuple<Items...>, Items...> {};
template <class First, class Second>
struct Describe<std::pair<First, Second>> : DescribeTuple<std::pair<First, Second>, First, Second> {
};

/// A type that cannot travel has a stand-in, so that the assertion in Travels is the only error.
template <class T>
struct DefaultMade {
  Select<flaw_of<T>() == Flaw::none, T, bool> value;
};

/// See `Shape::sample`.
template <class... T>
bool show_defaults(Visit visit) {
  return ReadFields{visit, nullptr}(DefaultMade<T>().value...);
}

/// What a container is filled with, and how one of those is passed on.
template <class Value>
struct ItemOf : Verdict<flaw_of<Value>()> {
  using Type = Value;
  static constexpr FieldKind kind() { return FieldKind::list; }
  template <class T>
  static constexpr unsigned flags(int) {
    return 0;
  }
  template <class Use>
  static bool pass(Use use, const Value& item) {
    return use(item);
  }
  static bool sample(Visit visit) { return show_defaults<Value>(visit); }
};

template <class Key, class Value>
struct ItemOf<std::pair<const Key, Value>> : Verdict<flaw_of<Key, Value>()> {
  using Type = std::pair<Key, Value>;
  static constexpr FieldKind kind() { return FieldKind::map; }
  // A map whose keys may repeat has no `at`.
  template <class T, class = decltype(std::declval<T&>().at(std::declval<typename T::key_type>()))>
  static constexpr unsigned flags(int) {
    return Describe<Key>::shape().kind <= FieldKind::integer ||
                   Describe<Key>::shape().kind == FieldKind::text
               ? unsigned{Shape::is_dictionary}
               : 0U;
  }
  template <class T>
  static constexpr unsigned flags(long) {
    return 0;
  }
  template <class Use, class Pair>
  static bool pass(Use use, const Pair& entry) {
    return use(entry.first, entry.second);
  }
  static bool sample(Visit visit) { return show_defaults<Key, Value>(visit); }
};

/// Estimates what filling a container allocates: its items, first in a vector and then in nodes.
template <class T, class Item>
struct Footprint {
  static constexpr std::size_t each() { return 2 * sizeof(Item) + 4 * sizeof(void*); }
  static constexpr std::size_t overhead() { return 0; }
};
template <class Item>
struct Footprint<std::vector<Item>, Item> {
  static constexpr std::size_t each() { return sizeof(Item); }
  static constexpr std::size_t overhead() { return 0; }
};
template <class Item, class Allocator>
struct Footprint<std::deque<Item, Allocator>, Item> {
  static constexpr std::size_t each() { return 2 * sizeof(Item); }
  /// Its first block, at the largest in use.
  static constexpr std::size_t overhead() { return 4096 + 16 * sizeof(Item); }
};

template <class T, class = typename T::hasher>
constexpr unsigned order_flags(int) {
  return Shape::is_unordered;
}
template <class T>
constexpr unsigned order_flags(long) {
  return 0;
}

/// A set's items are const, and those of a vector of bools are no objects.
template <class T>
constexpr unsigned editing_flags() {
  return std::is_same<decltype(*std::begin(std::declval<T&>())), typename T::value_type&>::value
             ? unsigned{Shape::is_editable}
             : 0U;
}

template <class T, class Items = ItemOf<typename T::value_type>>
struct DescribeContainer : Verdict<Items::flaw()> {
  using Written = T;
  using Item = typename Items::Type;

  static std::size_t count(const void* object) {
    const T& items = *static_cast<const T*>(object);
    return static_cast<std::size_t>(std::distance(std::begin(items), std::end(items)));
  }
  template <class Use>
  static bool pass(const void* object, Use use) {
    for (const auto& item : *static_cast<const T*>(object)) {
      if (!Items::pass(use, item)) return false;
    }
    return true;
  }
  static bool read(const void* object, Visit visit) {
    return pass(object, ReadFields{visit, nullptr});
  }
  template <Usage>
  static bool write(void* object, std::size_t request, Visit visit) {
    if (request == as_it_is) return pass(object, WriteItems{visit, nullptr});
    const std::size_t wanted = request & ~unless_keys_collide;
    std::vector<Item> items;
    items.reserve(wanted);
    while (items.size() < wanted) {
      Item item = Item();
      if (!Items::pass(WriteItems{visit, nullptr}, item)) return false;
      items.push_back(std::move(item));
    }
    return assign(*static_cast<T*>(object), items, wanted != request, 0);
  }
  static constexpr Shape shape() {
    return shape_with_parts<DescribeContainer>(
        Items::kind(), Footprint<T, Item>::each(),
        Items::template flags<T>(0) | order_flags<T>(0) | editing_flags<T>(), &count,
        &Items::sample, Footprint<T, Item>::overhead());
  }

 private:
  static bool assign(std::vector<Item>& container, std::vector<Item>& items, bool, int) noexcept {
    container.swap(items);
    return true;
  }
  template <class Hashed, class = typename Hashed::local_iterator>
  static bool assign(Hashed& container, std::vector<Item>& items, bool may_refuse, int) {
    return detail::fill_hashed(container, items, may_refuse);
  }
  template <class Other>
  static bool assign(Other& container, std::vector<Item>& items, bool, long) {
    container = T(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
    return true;
  }
};

template <class T, std::uint8_t Flags>
struct DescribeText : NoFlaw {
  static Text text(const void* object) {
    const T& bytes = *static_cast<const T*>(object);
    return Text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  static void set_text(void* object, Text bytes) {
    const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data);
    static_cast<T*>(object)->assign(first, first + bytes.size);
  }
  static constexpr Shape shape() {
    return Shape{FieldKind::text, Flags,     1,       0,
                 nullptr,         nullptr,   nullptr, nullptr,
                 &text,           &set_text, nullptr, Relocation{0, 0, nullptr, nullptr}};
  }
};

template <class T>
struct DescribeOwner : DescribeContainer<T> {};
template <class Item, class Allocator>
struct DescribeOwner<std::vector<Item, Allocator>>
    : Select<IsByte<Item>::value, DescribeText<std::vector<Item, Allocator>, Shape::is_binary>,
             DescribeContainer<std::vector<Item, Allocator>>> {};
template <class Char, class Traits, class Allocator>
struct DescribeOwner<std::basic_string<Char, Traits, Allocator>>
    : Select<IsByte<Char>::value, DescribeText<std::basic_string<Char, Traits, Allocator>, 0>,
             DescribeContainer<std::basic_string<Char, Traits, Allocator>>> {};

// An allocator tells a container from a view. A struct that derives from one may list its fields.
template <class T>
struct Describe<T, If<sizeof(typename T::allocator_type) != 0 && std::is_void<FieldsOf<T>>::value>>
    : DescribeOwner<T> {};

/// The `count` of a variant that lost its value to an exception.
constexpr std::size_t no_choice = static_cast<std::size_t>(-1);

#if EVENTSYS_STANDARD >= 201703L
template <>
struct IsByte<std::byte> : std::true_type {};

template <class T>
struct Describe<std::optional<T>> : Verdict<flaw_of<T>()> {
  using Written = std::optional<T>;

  static std::size_t count(const void* object) {
    return static_cast<const std::optional<T>*>(object)->has_value();
  }
  static bool read(const void* object, Visit visit) {
    const std::optional<T>& value = *static_cast<const std::optional<T>*>(object);
    return !value.has_value() || ReadFields{visit, nullptr}(*value);
  }
  template <Usage For>
  static bool write(void* object, std::size_t wanted, Visit visit) {
    std::optional<T>& value = *static_cast<std::optional<T>*>(object);
    if (wanted != as_it_is) wanted != 0 ? void(value.emplace()) : value.reset();
    return !value.has_value() || PassFields<For>{visit, nullptr}(*value);
  }
  static constexpr Shape shape() {
    return shape_with_parts<Describe>(FieldKind::optional, 1, 0, &count, &show_defaults<T>);
  }
};

// Nil could stand for either level.
template <class T>
struct Describe<std::optional<std::optional<T>>> : Refused<Flaw::unportable> {};

template <class... Choices>
struct Describe<std::variant<Choices...>> : Verdict<flaw_of<Choices...>()> {
  using Variant = std::variant<Choices...>;
  using Written = Variant;

  static std::size_t count(const void* object) {
    return static_cast<const Variant*>(object)->index();
  }
  static bool read(const void* object, Visit visit) {
    return std::visit(ReadFields{visit, nullptr}, *static_cast<const Variant*>(object));
  }
  template <Usage For>
  static bool write(void* object, std::size_t choice, Visit visit) {
    if (choice != as_it_is) choose(*static_cast<Variant*>(object), choice, IndicesOf<Choices...>());
    return std::visit(PassFields<For>{visit, nullptr}, *static_cast<const Variant*>(object));
  }
  static constexpr Shape shape() {
    return shape_with_parts<Describe>(FieldKind::variant, sizeof...(Choices), 0, &count,
                                      &show_defaults<Choices...>);
  }

 private:
  template <std::size_t... I>
  static void choose(Variant& value, std::size_t choice, Indices<I...>) {
    ((choice == I ? void(value.template emplace<I>()) : void()), ...);
  }
};
#endif

}  // namespace detail
}  // namespace ev
