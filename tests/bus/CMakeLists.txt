set(sources arguments_test.cpp budget_test.cpp cost_test.cpp cycles_test.cpp handlers_test.cpp
            identity_other.cpp identity_test.cpp key_kinds_test.cpp keys_test.cpp latest_test.cpp
            lifetime_test.cpp memory_test.cpp mistakes_test.cpp
            order_test.cpp pausing_test.cpp queue_test.cpp reentry_test.cpp storing_test.cpp
            teardown_test.cpp weak_test.cpp writable_test.cpp ../support/heap.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND sources fiber_test.cpp)
endif()

set_source_files_properties(identity_other.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(standards ${EVENTSYS_TEST_STANDARDS})
if(EVENTSYS_SANITIZE)  # Each takes most of a minute. The gcc-sanitized platform builds the newest.
  set(standards ${oldest_standard})
endif()
eventsys_add_test(bus UNITY BOTH_MODES STANDARDS ${standards} SOURCES ${sources})
eventsys_add_test(observer STANDARDS ${oldest_standard} SOURCES observer_test.cpp SANITIZERS address)

set(mode "")
foreach(standard IN LISTS EVENTSYS_TEST_STANDARDS)
  foreach(program IN ITEMS manners member_pointers statics)
    add_executable(${program}_cxx${standard} ${program}.cpp)
    eventsys_configure(${program}_cxx${standard} STANDARD ${standard} ${mode})
    add_test(NAME ${program}_cxx${standard} COMMAND ${program}_cxx${standard})
  endforeach()
  set_tests_properties(statics_cxx${standard} PROPERTIES FAIL_REGULAR_EXPRESSION Sanitizer
                       PASS_REGULAR_EXPRESSION "heard 1111, ended 1")
  if(NOT MSVC)
    target_compile_options(manners_cxx${standard} PRIVATE -fno-exceptions)
    if(mode)  # UBSan cannot check a program in which only the library has RTTI.
      target_compile_options(manners_cxx${standard} PRIVATE -fno-rtti)
    endif()
  endif()
  set(mode HEADER_ONLY)
endforeach()

if(WIN32)
  foreach(order IN ITEMS WINDOWS_FIRST WINDOWS_LAST)
    add_library(no_strict_${order} OBJECT no_strict.cpp)
    eventsys_configure(no_strict_${order} STANDARD ${oldest_standard} HEADER_ONLY)
    target_compile_definitions(no_strict_${order} PRIVATE ${order})
  endforeach()
endif()

eventsys_add_misuses(bus misuse.cpp)
eventsys_add_misuses(views misuse_views.cpp -std=c++20)
if(TARGET bus_misuses)
  add_test(NAME misuse.bus.POST_TOO_LARGE
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++11 -fsyntax-only ${user_flags} ${mode_flag}
                   -DPOST_TOO_LARGE ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(misuse.bus.POST_TOO_LARGE PROPERTIES PASS_REGULAR_EXPRESSION "at most 1 GiB")
endif()

set(EVENTSYS_SANITIZE OFF)
if(UNIX AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "NDEBUG|no-rtti")
  set(library ${PROJECT_SOURCE_DIR}/src/bus.cpp)
  add_executable(other_build other_build.cpp ${library})
  eventsys_configure(other_build STANDARD ${oldest_standard} HEADER_ONLY)
  target_compile_definitions(other_build PRIVATE EVENTSYS_COMPILED)
  set_source_files_properties(other_build.cpp PROPERTIES COMPILE_OPTIONS -UNDEBUG)
  set_source_files_properties(${library} PROPERTIES COMPILE_OPTIONS -fno-rtti
                              COMPILE_DEFINITIONS "NDEBUG;EVENTSYS_BUILDING_LIBRARY")
  add_test(NAME a_release_library_serves_a_debug_build COMMAND other_build)
  set_tests_properties(a_release_library_serves_a_debug_build PROPERTIES PASS_REGULAR_EXPRESSION
                       "two threads are inside one bus.*a Derived was raised as its base")
endif()

if(NOT CMAKE_CROSSCOMPILING AND NOT MSVC AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  add_executable(constant_time constant_time.cpp)
  eventsys_configure(constant_time STANDARD 11 HEADER_ONLY)
  target_compile_options(constant_time PRIVATE -fsanitize-coverage=trace-pc -fno-lto)
  add_test(NAME subscribing_takes_constant_time COMMAND constant_time)
endif()
