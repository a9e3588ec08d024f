eventsys_add_test(timers UNITY STANDARDS ${newest_standard}
                  SOURCES scope_test.cpp timers_test.cpp ../support/heap.cpp)

if(NOT MSVC AND NOT EMSCRIPTEN)
  set(EVENTSYS_SANITIZE OFF)
  eventsys_add_test(fast_math HEADER_ONLY SOURCES fast_math_test.cpp STANDARDS ${newest_standard})
  target_compile_options(${fast_math_targets} PRIVATE -O2 -ffast-math)
endif()
