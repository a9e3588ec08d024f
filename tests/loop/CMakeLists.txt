set(sources coro_test.cpp timers_test.cpp ../support/heap.cpp)
if(NOT EMSCRIPTEN)
  list(APPEND sources jobs_test.cpp mailbox_stress_test.cpp mailbox_test.cpp)
endif()
eventsys_add_test(loop UNITY SOURCES ${sources})

# clang's ThreadSanitizer does not let support/heap.cpp replace operator new.
if(EVENTSYS_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  eventsys_add_test(threads UNITY SOURCES jobs_test.cpp mailbox_stress_test.cpp mailbox_test.cpp
                    ../support/heap.cpp
                    STANDARDS ${newest_standard} SANITIZERS thread)
endif()

if(NOT MSVC AND NOT EMSCRIPTEN)
  set(EVENTSYS_SANITIZE OFF)
  eventsys_add_test(fast_math SOURCES fast_math_test.cpp STANDARDS ${newest_standard})
  target_compile_options(${fast_math_targets} PRIVATE -O2 -ffast-math)
endif()
