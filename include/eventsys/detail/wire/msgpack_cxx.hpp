// The headers of msgpack-cxx. Only bodies include this, since they take long to compile.
#pragma once

#include <cstdint>  // msgpack/null_visitor.hpp needs it, and does not include it.

#if defined(__has_include) && !defined(MSGPACK_NO_BOOST)
#if !__has_include(<boost/predef/other/endian.h>)
#define MSGPACK_NO_BOOST
#endif
#endif

// msgpack-cxx cannot live with the macros of windows.h, Objective-C and Unreal, and would undefine
// some for good.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("nil")
#pragma push_macro("check")
#undef min
#undef max
#undef nil
#undef check
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#pragma pop_macro("check")
#pragma pop_macro("nil")
#pragma pop_macro("max")
#pragma pop_macro("min")
