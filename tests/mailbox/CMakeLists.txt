if(EMSCRIPTEN)
  return()
endif()

set(threaded jobs_test.cpp mailbox_test.cpp stress_test.cpp ../support/heap.cpp)
eventsys_add_test(mailbox UNITY STANDARDS ${oldest_standard} SOURCES clear_test.cpp ${threaded})

# clang's ThreadSanitizer does not let support/heap.cpp replace operator new.
if(EVENTSYS_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  eventsys_add_test(threads UNITY HEADER_ONLY SOURCES ${threaded} STANDARDS ${newest_standard}
                    SANITIZERS thread)
endif()
