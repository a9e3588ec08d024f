#include "heap.hpp"

#include <cstdlib>
#include <new>

#if defined(__APPLE__)
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif

namespace {

thread_local std::size_t calls = 0;
thread_local std::ptrdiff_t bytes_held = 0;
thread_local std::size_t failing_call = 0;

std::ptrdiff_t size_of(void* block) {
#if defined(_WIN32)
  return static_cast<std::ptrdiff_t>(_msize(block));
#elif defined(__APPLE__)
  return static_cast<std::ptrdiff_t>(malloc_size(block));
#else
  return static_cast<std::ptrdiff_t>(malloc_usable_size(block));
#endif
}

void* try_allocate(std::size_t size) noexcept {
  void* block = ++calls == failing_call ? nullptr : std::malloc(size != 0 ? size : 1);
  if (block != nullptr) bytes_held += size_of(block);
  return block;
}

void* allocate(std::size_t size) {
  if (void* block = try_allocate(size)) return block;
#if defined(__cpp_exceptions)
  throw std::bad_alloc();
#else
  std::abort();
#endif
}

void deallocate(void* block) noexcept {
  if (block != nullptr) bytes_held -= size_of(block);
  std::free(block);
}

}  // namespace

namespace heap {

std::size_t allocations() { return calls; }
std::ptrdiff_t live_bytes() { return bytes_held; }

FailAfter::FailAfter(std::size_t successes) { failing_call = calls + successes + 1; }
FailAfter::~FailAfter() { failing_call = 0; }
bool FailAfter::failed() const { return calls >= failing_call; }

}  // namespace heap

void* operator new(std::size_t size) { return allocate(size); }
void* operator new[](std::size_t size) { return allocate(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return try_allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept {
  return try_allocate(size);
}
void operator delete(void* block) noexcept { deallocate(block); }
void operator delete[](void* block) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t) noexcept { deallocate(block); }
void operator delete[](void* block, std::size_t) noexcept { deallocate(block); }
