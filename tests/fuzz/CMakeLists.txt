find_program(EVENTSYS_FUZZ_COMPILER clang++-19 DOC "A clang++ that has libFuzzer")
if(NOT (TARGET eventsys::wire AND EVENTSYS_FUZZ_COMPILER) OR CMAKE_CROSSCOMPILING)
  message(STATUS "Skipping the fuzzers: they need msgpack-cxx, clang++-19 and a native build")
  return()
endif()

# Debian's clang comes without the runtimes of its sanitizers and fuzzer.
set(instruments -fsanitize=fuzzer,address,undefined)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cpp "#include <cstddef>
extern \"C\" int LLVMFuzzerTestOneInput(const unsigned char*, std::size_t) { return 0; }\n")
execute_process(COMMAND ${EVENTSYS_FUZZ_COMPILER} ${instruments} probe.cpp -o probe
                WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE failed
                OUTPUT_QUIET ERROR_QUIET)
if(failed)
  message(STATUS "Skipping the fuzzers: ${EVENTSYS_FUZZ_COMPILER} cannot link libFuzzer and the "
                 "sanitizers (Debian: libclang-rt-19-dev)")
  return()
endif()
set(EVENTSYS_FUZZ_SECONDS 5 CACHE STRING "How long ctest runs each fuzzer")

# libFuzzer needs clang, whichever compiler builds the rest.
set(fuzzer ${CMAKE_CURRENT_BINARY_DIR}/fuzzer)
add_custom_command(
  OUTPUT ${fuzzer} DEPENDS main.cpp DEPFILE ${fuzzer}.d VERBATIM COMMAND_EXPAND_LISTS
  COMMAND ${EVENTSYS_FUZZ_COMPILER} -std=c++20 -gline-tables-only ${EVENTSYS_WARNINGS}
          $<$<BOOL:${EVENTSYS_WARNINGS_AS_ERRORS}>:-Werror>
          ${instruments} -fno-sanitize-recover=all
          -fsanitize-address-use-after-return=never -DMSGPACK_NO_BOOST
          -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/tests
          -idirafter${EVENTSYS_MSGPACK_INCLUDE_DIR} -MD -MF ${fuzzer}.d
          ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp -o ${fuzzer})
add_custom_target(fuzzers ALL DEPENDS ${fuzzer})

foreach(name IN ITEMS recording link peer)
  # New inputs go to the first directory; the golden files are the seeds.
  file(MAKE_DIRECTORY ${fuzzer}_${name})
  add_test(NAME fuzz.${name}
           COMMAND ${fuzzer} --${name} -max_total_time=${EVENTSYS_FUZZ_SECONDS} -max_len=1024
                   -malloc_limit_mb=64 -timeout=30 -print_funcs=0 ${fuzzer}_${name}
                   ${PROJECT_SOURCE_DIR}/tests/golden)
endforeach()

# Never built: it gives clang-tidy and editors the flags.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL main.cpp)
eventsys_configure(fuzz_sources STANDARD 20)
target_include_directories(fuzz_sources PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_sources PRIVATE eventsys::wire)
