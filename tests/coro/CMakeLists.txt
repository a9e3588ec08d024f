if(newest_standard LESS 20)
  return()
endif()

eventsys_add_test(coro UNITY STANDARDS ${newest_standard}
                  SOURCES coro_test.cpp handler_tasks_test.cpp ../support/heap.cpp)

eventsys_add_misuses(coro misuse.cpp -std=c++20)
if(TARGET coro_misuses AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
   AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_test(NAME misuse.coro.PREDICATE_IN_PLACE
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${user_flags} ${mode_flag}
                   -DPREDICATE_IN_PLACE ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(misuse.coro.PREDICATE_IN_PLACE
                       PROPERTIES PASS_REGULAR_EXPRESSION "name the lambda first")
endif()
