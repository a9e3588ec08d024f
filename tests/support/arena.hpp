// A MemoryResource that checks how it is used, and can be made to fail.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <eventsys/memory_resource.hpp>

/// Takes its blocks from `malloc`, which support/heap.hpp does not count.
class CheckedArena : public ev::MemoryResource {
 public:
  struct Full {};

  CheckedArena() = default;
  CheckedArena(const CheckedArena&) = delete;
  CheckedArena& operator=(const CheckedArena&) = delete;
  ~CheckedArena() override { EXPECT_EQ(bytes, 0U) << "not all was given back"; }

  void* allocate(std::size_t size, std::size_t alignment) override {
    ++calls;
#if defined(__cpp_exceptions)
    if (calls == failing_call) throw Full();
#endif
    char* const start = static_cast<char*>(std::malloc(sizeof(Header) + alignment + size));
    char* block = start + sizeof(Header);
    block += (0 - reinterpret_cast<std::uintptr_t>(block)) & (alignment - 1);
    header_of(block) = Header{start, size, alignment};
    bytes += size;
    return block;
  }

  void deallocate(void* block, std::size_t size, std::size_t alignment) noexcept override {
    const Header header = header_of(block);
    EXPECT_EQ(size, header.size);
    EXPECT_EQ(alignment, header.alignment);
    bytes -= header.size;
    std::free(header.start);
  }

  std::size_t bytes = 0;
  std::size_t calls = 0;
  std::size_t failing_call = 0;  ///< The call, counted from 1, that throws `Full`.

 private:
  struct Header {
    void* start;
    std::size_t size;
    std::size_t alignment;
  };

  static Header& header_of(void* block) { return static_cast<Header*>(block)[-1]; }
};
