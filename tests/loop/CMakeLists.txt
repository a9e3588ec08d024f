set(sources coro_test.cpp timers_test.cpp ../support/heap.cpp)
if(NOT EMSCRIPTEN)
  list(APPEND sources mailbox_test.cpp)
endif()
eventsys_add_test(loop UNITY SOURCES ${sources})

# clang's ThreadSanitizer does not let support/heap.cpp replace operator new.
if(EVENTSYS_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  eventsys_add_test(threads SOURCES mailbox_test.cpp ../support/heap.cpp
                    STANDARDS ${newest_standard} SANITIZERS thread)
endif()
