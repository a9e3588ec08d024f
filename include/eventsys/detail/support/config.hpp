// Every difference between compilers and platforms that the core depends on.
#pragma once

#include <cassert>
#include <cerrno>
#include <cstdint>

// Unless it is told otherwise, MSVC leaves __cplusplus at 1997.
#if defined(_MSVC_LANG)
#define EVENTSYS_STANDARD _MSVC_LANG
#else
#define EVENTSYS_STANDARD __cplusplus
#endif

// Begins a definition in an .ipp file. With EVENTSYS_COMPILED only the files of src/ include those.
#if defined(EVENTSYS_COMPILED)
#define EVENTSYS_IMPL
#else
#define EVENTSYS_IMPL inline
#endif

// These enclose each public header, its includes too. They keep a `#pragma pack` of the includer's
// from changing our layouts, and MSVC from warning of conditions that a template makes constant.
#if defined(_MSC_VER)
#define EVENTSYS_BEGIN_HEADER \
  __pragma(pack(push)) __pragma(pack()) __pragma(warning(push)) __pragma(warning(disable : 4127))
#define EVENTSYS_END_HEADER __pragma(warning(pop)) __pragma(pack(pop))
#else
#define EVENTSYS_BEGIN_HEADER _Pragma("pack(push)") _Pragma("pack()")
#define EVENTSYS_END_HEADER _Pragma("pack(pop)")
#endif

#if defined(__cpp_exceptions) || defined(__EXCEPTIONS) || defined(_CPPUNWIND)
#define EVENTSYS_HAS_EXCEPTIONS 1
#else
#define EVENTSYS_HAS_EXCEPTIONS 0
#endif

#if defined(__cpp_rtti) || defined(__GXX_RTTI) || defined(_CPPRTTI)
#define EVENTSYS_HAS_RTTI 1
#else
#define EVENTSYS_HAS_RTTI 0
#endif

// Some compilers have coroutines before their standard library does.
#if defined(__cpp_impl_coroutine)
#if __has_include(<coroutine>)
#define EVENTSYS_HAS_COROUTINES 1
#endif
#endif
#if !defined(EVENTSYS_HAS_COROUTINES)
#define EVENTSYS_HAS_COROUTINES 0
#endif

// For the library's own invariants. A user's mistake gets an Error instead.
#define EVENTSYS_ASSERT(condition) assert(condition)

#if defined(__cpp_nontype_template_parameter_auto) || \
    (defined(__cpp_template_auto) && EVENTSYS_STANDARD >= 201703L)
#define EVENTSYS_HAS_AUTO_PARAMETERS 1
#else
#define EVENTSYS_HAS_AUTO_PARAMETERS 0
#endif

#if defined(__GNUC__) || defined(__clang__)
#define EVENTSYS_INLINE inline __attribute__((always_inline))
// g++ 7 and 8 warn if two inline overloads are both kept out of line, so give each its own name.
#define EVENTSYS_NOINLINE __attribute__((noinline))
#define EVENTSYS_FLATTEN __attribute__((noinline, flatten))
// g++ takes a path that calls such a function for one that hardly runs, and so all that it leads
// to.
#define EVENTSYS_COLD __attribute__((noinline, cold))
#define EVENTSYS_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define EVENTSYS_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#define EVENTSYS_ASSUME(condition) ((condition) ? void() : __builtin_unreachable())
#define EVENTSYS_FUNCTION_SIGNATURE __PRETTY_FUNCTION__
// A forwarded literal is no longer a constant, so `raise<Moved>(1, 2)` would warn inside the
// library where a direct call does not.
#define EVENTSYS_BEGIN_CONVERSIONS                                                  \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
      _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")                       \
          _Pragma("GCC diagnostic ignored \"-Wfloat-conversion\"")                  \
              _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"")                \
                  _Pragma("GCC diagnostic ignored \"-Wold-style-cast\"")
#define EVENTSYS_END_CONVERSIONS _Pragma("GCC diagnostic pop")
#else
#define EVENTSYS_INLINE __forceinline
#define EVENTSYS_NOINLINE __declspec(noinline)
#define EVENTSYS_FLATTEN __declspec(noinline)
#define EVENTSYS_COLD __declspec(noinline)
#define EVENTSYS_LIKELY(condition) (condition)
#define EVENTSYS_UNLIKELY(condition) (condition)
#define EVENTSYS_ASSUME(condition) __assume(condition)
#define EVENTSYS_FUNCTION_SIGNATURE __FUNCSIG__
#define EVENTSYS_BEGIN_CONVERSIONS \
  __pragma(warning(push)) __pragma(warning(disable : 4244 4245 4267 4305 4365))
#define EVENTSYS_END_CONVERSIONS __pragma(warning(pop))
#endif

// The built-in spares an instantiation for each event.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 8
#define EVENTSYS_IS_CONSTRUCTIBLE(...) std::is_constructible<__VA_ARGS__>::value
#else
#define EVENTSYS_IS_CONSTRUCTIBLE(...) __is_constructible(__VA_ARGS__)
#endif

// g++ inlines these by itself. Forced, it would optimise them again in each typed layer above them,
// for each event.
#if defined(__GNUC__) && !defined(__clang__)
#define EVENTSYS_INLINE_LATE inline
#else
#define EVENTSYS_INLINE_LATE EVENTSYS_INLINE
#endif

#if defined(__clang__)
#define EVENTSYS_MUST_USE __attribute__((warn_unused_result))
#elif defined(__GNUC__) || EVENTSYS_STANDARD >= 201703L
#define EVENTSYS_MUST_USE [[nodiscard]]
#else
#define EVENTSYS_MUST_USE
#endif

// g++ can miss that such a pointer is taken back.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#define EVENTSYS_POINT_AT_LOCAL(statement)                                                \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdangling-pointer\"") \
      statement _Pragma("GCC diagnostic pop")
#else
#define EVENTSYS_POINT_AT_LOCAL(statement) statement
#endif

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 11
#define EVENTSYS_CLEAR_PADDING(object) __builtin_clear_padding(__builtin_addressof(object))
#else
#define EVENTSYS_CLEAR_PADDING(object) static_cast<void>(object)
#endif

#if defined(__EMSCRIPTEN__)
#define EVENTSYS_RETURN_ADDRESS() nullptr
#elif defined(__GNUC__) || defined(__clang__)
#define EVENTSYS_RETURN_ADDRESS() __builtin_return_address(0)
#else
#include <intrin.h>
#define EVENTSYS_RETURN_ADDRESS() _ReturnAddress()
#endif

#if defined(__GNUC__) || defined(__clang__) || (defined(_MSC_VER) && _MSC_VER >= 1926)
#define EVENTSYS_CALLER_FILE() __builtin_FILE()
#define EVENTSYS_CALLER_LINE() __builtin_LINE()
#else
#define EVENTSYS_CALLER_FILE() ""
#define EVENTSYS_CALLER_LINE() 0
#endif

// g++ makes an exported static of a template or inline function a GNU unique symbol, and a library
// that holds one can never be unloaded. So each of ours is either private to its module or weak.
#if defined(_WIN32) || defined(__CYGWIN__)
#define EVENTSYS_PER_MODULE
#define EVENTSYS_EXPORTED
#define EVENTSYS_MERGED __declspec(selectany)
#else
#define EVENTSYS_PER_MODULE __attribute__((visibility("hidden")))
#define EVENTSYS_EXPORTED __attribute__((visibility("default")))
#define EVENTSYS_MERGED __attribute__((weak))
#endif

// A function that raises, and inside it the address of its call, or null if it has inlined.
// Unoptimised it must not inline: its caller's line might hold no code, and a breakpoint there
// would come after the raise.
#if defined(__OPTIMIZE__) || !(defined(__GNUC__) || defined(__clang__))
#define EVENTSYS_RAISING EVENTSYS_INLINE
#define EVENTSYS_RAISER() nullptr
#else
#define EVENTSYS_RAISING EVENTSYS_PER_MODULE EVENTSYS_NOINLINE
#define EVENTSYS_RAISER() EVENTSYS_RETURN_ADDRESS()
#endif

// MSVC's traditional preprocessor passes __VA_ARGS__ on as one argument unless it is rescanned.
#define EVENTSYS_EXPAND(tokens) tokens

// Takes `(a, b)` or `a`. Either way a marker comes to stand first, and is then pasted away.
#define EVENTSYS_WITHOUT_PARENTHESES(tokens) EVENTSYS_UNMARK(EVENTSYS_MARK tokens)
#define EVENTSYS_MARK(...) EVENTSYS_MARK __VA_ARGS__
#define EVENTSYS_UNMARK(...) EVENTSYS_UNMARK_EXPANDED(__VA_ARGS__)
#define EVENTSYS_UNMARK_EXPANDED(...) EVENTSYS_NO_##__VA_ARGS__
#define EVENTSYS_NO_EVENTSYS_MARK

#if defined(_WIN32)
// NOLINTNEXTLINE(readability-identifier-naming): as in windows.h, which is too big to include.
extern "C" __declspec(dllimport) unsigned long __stdcall GetCurrentThreadId();
#endif

// clang describes a class to the debugger only where its constructor is compiled, which may be in a
// library that has no debug information.
#if defined(__clang__) && defined(EVENTSYS_COMPILED)
#if __has_attribute(standalone_debug)
#define EVENTSYS_DESCRIBED __attribute__((standalone_debug))
#endif
#endif

namespace ev {
namespace detail {

#if defined(EVENTSYS_DESCRIBED)
// What scripts/eventsys-gdb.py and scripts/eventsys.natvis read.
template <class T>
class EVENTSYS_DESCRIBED Array;
template <class Value>
class EVENTSYS_DESCRIBED Table;
struct EVENTSYS_DESCRIBED Box;
struct EVENTSYS_DESCRIBED Channel;
class EVENTSYS_DESCRIBED ChunkQueue;
struct EVENTSYS_DESCRIBED Core;
class EVENTSYS_DESCRIBED EventRegistry;
struct EVENTSYS_DESCRIBED EventSource;
struct EVENTSYS_DESCRIBED Handle;
class EVENTSYS_DESCRIBED LatestPosts;
struct EVENTSYS_DESCRIBED ListenerGroup;
class EVENTSYS_DESCRIBED ListenerList;
class EVENTSYS_DESCRIBED PostQueue;
struct EVENTSYS_DESCRIBED Signal;
struct EVENTSYS_DESCRIBED SignalList;
class EVENTSYS_DESCRIBED SlotArray;
class EVENTSYS_DESCRIBED SourceRef;
class EVENTSYS_DESCRIBED SubscriptionPool;
struct EVENTSYS_DESCRIBED Wrapper;
#endif

/// Nonzero, distinct for each running thread, and the same in every module.
EVENTSYS_INLINE std::uintptr_t thread_token() noexcept {
#if defined(_WIN32)
  return ::GetCurrentThreadId();
#else
  return reinterpret_cast<std::uintptr_t>(&errno);
#endif
}

}  // namespace detail
}  // namespace ev
