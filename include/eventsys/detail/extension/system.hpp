// The few calls of the operating system that eventsys makes.
//
// Their own headers would bring hundreds of macros, such as EV_NONE, into users' files. So they are
// declared here under other names, which cannot clash with those headers either. The types mirror
// the system's binary interface, and tests/headers/others_last.cpp compares the two.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../support/config.hpp"

#if (defined(__linux__) || defined(__FreeBSD__)) && !defined(__EMSCRIPTEN__)
#define EVENTSYS_HAS_ELF_MODULES 1
#else
#define EVENTSYS_HAS_ELF_MODULES 0
#endif

// Before glibc 2.34, dladdr needs -ldl.
#if defined(__APPLE__) || (EVENTSYS_HAS_ELF_MODULES && \
                           (!defined(__GLIBC__) || __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234))
#define EVENTSYS_HAS_DLADDR 1
#else
#define EVENTSYS_HAS_DLADDR 0
#endif

#if defined(__linux__) && !defined(__ANDROID__) && !defined(__EMSCRIPTEN__)
#define EVENTSYS_HAS_SYMBOLISER 1
#else
#define EVENTSYS_HAS_SYMBOLISER 0
#endif

// Binds a declaration to a C function. `bytes` are those of its parameters on 32-bit Windows.
#if defined(_WIN32) && defined(__i386__)
#define EVENTSYS_C_FUNCTION(name, bytes) __asm__("_" #name "@" #bytes)
#elif defined(__APPLE__)
#define EVENTSYS_C_FUNCTION(name, bytes) __asm__("_" #name)
#else
#define EVENTSYS_C_FUNCTION(name, bytes) __asm__(#name) EVENTSYS_EXPORTED
#endif

// MSVC cannot give a function another name, so there the declarations are those of windows.h.
#if defined(_MSC_VER) && !defined(__clang__)
struct HINSTANCE__;
#if defined(NO_STRICT) && !defined(STRICT)
#define EVENTSYS_HMODULE void*
#else
#define EVENTSYS_HMODULE HINSTANCE__*
#endif
extern "C" __declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char*,
                                                                  EVENTSYS_HMODULE*);
extern "C" __declspec(dllimport) unsigned long __stdcall GetModuleFileNameA(EVENTSYS_HMODULE, char*,
                                                                            unsigned long);
#endif

namespace ev {
namespace detail {
namespace os {

#if defined(_MSC_VER) && !defined(__clang__)
inline int find_module(unsigned long flags, const char* address, void** module) noexcept {
  return ::GetModuleHandleExA(flags, address, reinterpret_cast<EVENTSYS_HMODULE*>(module));
}
inline unsigned long module_path(void* module, char* path, unsigned long room) noexcept {
  return ::GetModuleFileNameA(static_cast<EVENTSYS_HMODULE>(module), path, room);
}
#elif defined(_WIN32)
int __stdcall find_module(unsigned long flags, const char* address, void** module)
    EVENTSYS_C_FUNCTION(GetModuleHandleExA, 12);
unsigned long __stdcall module_path(void* module, char* path, unsigned long room)
    EVENTSYS_C_FUNCTION(GetModuleFileNameA, 12);
#endif

#if EVENTSYS_HAS_ELF_MODULES
/// An ELF program header. Its flags, which are not read, lie in the padding after `type` on 64-bit
/// systems, and in `unread` on others.
struct Segment {
  enum : std::uint32_t { loaded = 1 };

  std::uint32_t type;
  std::uintptr_t file_offset;
  std::uintptr_t address;
  std::uintptr_t physical_address;
  std::uintptr_t file_size;
  std::uintptr_t size;
  std::uint32_t unread[2];
};

/// The start of `dl_phdr_info`.
struct Module {
  std::uintptr_t base;
  const char* name;
  const Segment* segments;
  std::uint16_t segment_count;
  unsigned long long loads;
  unsigned long long unloads;
};

int for_each_module(int (*visit)(Module* module, std::size_t size, void* context), void* context)
    EVENTSYS_C_FUNCTION(dl_iterate_phdr, 0);
#endif

#if EVENTSYS_HAS_DLADDR
/// `Dl_info`.
struct AddressInfo {
  const char* module_name;
  void* module_base;
  const char* symbol;
  void* symbol_address;
};

int describe_address(const void* address, AddressInfo* info) EVENTSYS_C_FUNCTION(dladdr, 0);
#endif

#if EVENTSYS_HAS_SYMBOLISER
/// `pollfd`.
struct PolledFile {
  enum : short { readable = 1 };

  int file;
  short wanted;
  short found;
};

int poll_files(PolledFile* files, unsigned long count, int milliseconds)
    EVENTSYS_C_FUNCTION(poll, 0);

/// Unlike `fread`, it returns what is ready.
std::ptrdiff_t read_file(int file, void* into, std::size_t most) EVENTSYS_C_FUNCTION(read, 0);

/// `struct statx`, which unlike `struct stat` is laid out alike on every processor.
struct FileStatus {
  enum : int { from_working_directory = -100 };
  enum : unsigned { with_inode_and_time = 0x140 };

  std::uint64_t before_inode[4];
  std::uint64_t inode;
  std::uint64_t before_time[9];
  std::uint64_t modified_seconds;
  std::uint32_t modified_nanoseconds;
  std::uint32_t after_time[33];
};

/// Its address is null before glibc 2.28.
int file_status(int directory, const char* path, int flags, unsigned wanted, FileStatus* status)
    EVENTSYS_C_FUNCTION(statx, 0) __attribute__((weak));
#endif

}  // namespace os
}  // namespace detail
}  // namespace ev
