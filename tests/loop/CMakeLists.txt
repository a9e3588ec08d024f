set(sources coro_test.cpp handler_tasks_test.cpp scope_test.cpp timers_test.cpp ../support/heap.cpp)
if(NOT EMSCRIPTEN)
  list(APPEND sources clear_test.cpp jobs_test.cpp mailbox_stress_test.cpp mailbox_test.cpp)
endif()
eventsys_add_test(loop UNITY SOURCES ${sources})

eventsys_add_misuses(coroutines misuse.cpp -std=c++20)
if(TARGET coroutines_misuses AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
   AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_test(NAME misuse.coroutines.PREDICATE_IN_PLACE
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${user_flags} -DPREDICATE_IN_PLACE
                   ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(misuse.coroutines.PREDICATE_IN_PLACE
                       PROPERTIES PASS_REGULAR_EXPRESSION "name the lambda first")
endif()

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
