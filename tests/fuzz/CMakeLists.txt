find_program(EVENTSYS_FUZZ_COMPILER clang++-19 DOC "A clang++ that has libFuzzer")
if(NOT (TARGET eventsys::wire AND EVENTSYS_FUZZ_COMPILER) OR CMAKE_CROSSCOMPILING)
  message(STATUS "Skipping the fuzzers: they need msgpack-cxx, clang++-19 and a native build")
  return()
endif()
set(EVENTSYS_FUZZ_SECONDS 5 CACHE STRING "How long ctest runs each fuzzer")

# libFuzzer needs clang, whichever compiler builds the rest.
foreach(name IN ITEMS recording link)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name}_fuzzer)
  add_custom_command(
    OUTPUT ${program} DEPENDS ${name}.cpp DEPFILE ${program}.d VERBATIM
    COMMAND ${EVENTSYS_FUZZ_COMPILER} -std=c++20 -gline-tables-only ${EVENTSYS_WARNINGS}
            $<$<BOOL:${EVENTSYS_WARNINGS_AS_ERRORS}>:-Werror>
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -DMSGPACK_NO_BOOST
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/tests
            -idirafter${EVENTSYS_MSGPACK_INCLUDE_DIR} -MD -MF ${program}.d
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${program}
    COMMAND_EXPAND_LISTS)
  add_custom_target(fuzz_${name} ALL DEPENDS ${program})

  # New inputs go to the first directory; the golden files are the seeds.
  file(MAKE_DIRECTORY ${program}_corpus)
  add_test(NAME fuzz.${name}
           COMMAND ${program} -max_total_time=${EVENTSYS_FUZZ_SECONDS} -max_len=1024
                   -malloc_limit_mb=64 -timeout=30 ${program}_corpus ${PROJECT_SOURCE_DIR}/tests/golden)
endforeach()

# Never built: it gives clang-tidy and editors the flags.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL recording.cpp link.cpp)
eventsys_configure(fuzz_sources STANDARD 20)
target_include_directories(fuzz_sources PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_sources PRIVATE eventsys::wire)
