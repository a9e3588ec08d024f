// The macros of windows.h, Qt, Objective-C and Unreal that get in a library's way.
#pragma once

#if defined(_WIN32)
#include <windows.h>
#endif

// Standard headers come first, as they do in windows.h and Qt.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <iomanip>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#include <unordered_map>
#include <vector>
#if defined(__cpp_impl_coroutine)
#include <coroutine>
#include <optional>
#include <variant>
#endif

#if !defined(_WIN32)
#define near
#define far
#define interface struct
#define IN
#define OUT
#define ERROR 0
#define DELETE 0x10000L
#endif
#undef min
#undef max
#undef small
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
#define emit
#define signals public
#define slots
#define foreach Q_FOREACH
#define forever for (;;)
#define nil nullptr
#define Nil nullptr
#define YES true
#define NO false
#define check(condition)          \
  {                               \
    static_cast<void>(condition); \
  }
#define verify(condition)         \
  {                               \
    static_cast<void>(condition); \
  }
#define ensure(condition) (!!(condition))
