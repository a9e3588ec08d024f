set(sources arguments_test.cpp budget_test.cpp cost_test.cpp cycles_test.cpp handlers_test.cpp
            identity_other.cpp identity_test.cpp key_kinds_test.cpp keys_test.cpp latest_test.cpp
            lifetime_test.cpp memory_test.cpp mistakes_test.cpp
            order_test.cpp pausing_test.cpp queue_test.cpp reentry_test.cpp storing_test.cpp
            teardown_test.cpp weak_test.cpp writable_test.cpp ../support/heap.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND sources fiber_test.cpp)
endif()

if(NOT EMSCRIPTEN)
  list(APPEND sources detach_test.cpp plugin_test.cpp)
  foreach(visibility IN ITEMS hidden default)
    foreach(plugin IN ITEMS plugin detaching_plugin)
      add_library(${visibility}_${plugin} MODULE ${plugin}.cpp)
      eventsys_configure(${visibility}_${plugin} STANDARD 14)
      target_compile_definitions(${visibility}_${plugin} PRIVATE NDEBUG)
      set_target_properties(${visibility}_${plugin} PROPERTIES CXX_VISIBILITY_PRESET ${visibility})
    endforeach()
  endforeach()
  foreach(version IN ITEMS 1 2)
    add_library(plugin_version_${version} MODULE reloaded_plugin.cpp)
    eventsys_configure(plugin_version_${version} STANDARD 14)
    target_compile_definitions(plugin_version_${version} PRIVATE VERSION=${version})
  endforeach()
  set(plugins FIRST_VERSION="$<TARGET_FILE:plugin_version_1>"
              SECOND_VERSION="$<TARGET_FILE:plugin_version_2>"
              HIDDEN_PLUGIN="$<TARGET_FILE:hidden_plugin>"
              VISIBLE_PLUGIN="$<TARGET_FILE:default_plugin>"
              HIDDEN_DETACHING_PLUGIN="$<TARGET_FILE:hidden_detaching_plugin>"
              VISIBLE_DETACHING_PLUGIN="$<TARGET_FILE:default_detaching_plugin>")
endif()

set_source_files_properties(identity_other.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
eventsys_add_test(core UNITY ONCE_NDEBUG SOURCES ${sources} LIBRARIES ${CMAKE_DL_LIBS}
                  DEFINITIONS ${plugins})
if(plugins)
  foreach(target IN LISTS core_targets)
    add_dependencies(${target} hidden_plugin default_plugin plugin_version_1 plugin_version_2
                     hidden_detaching_plugin default_detaching_plugin)
  endforeach()
  # A plugin with default visibility then uses this host's copies of the templates that both have.
  list(GET core_targets 0 exporting_host)
  if(NOT WIN32)
    set_target_properties(${exporting_host} PROPERTIES ENABLE_EXPORTS ON)
  endif()
endif()

foreach(standard IN LISTS EVENTSYS_TEST_STANDARDS)
  foreach(program IN ITEMS manners member_pointers statics)
    add_executable(${program}_cxx${standard} ${program}.cpp)
    eventsys_configure(${program}_cxx${standard} STANDARD ${standard})
    add_test(NAME ${program}_cxx${standard} COMMAND ${program}_cxx${standard})
  endforeach()
  set_tests_properties(statics_cxx${standard} PROPERTIES FAIL_REGULAR_EXPRESSION Sanitizer
                       PASS_REGULAR_EXPRESSION "heard 1111, ended 1")
  if(NOT MSVC)
    target_compile_options(manners_cxx${standard} PRIVATE -fno-exceptions -fno-rtti)
  endif()
endforeach()

eventsys_add_misuses(core misuse.cpp)
eventsys_add_misuses(views misuse_views.cpp -std=c++20)
if(TARGET core_misuses)
  add_test(NAME misuse.core.POST_TOO_LARGE
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++11 -fsyntax-only ${user_flags} -DPOST_TOO_LARGE
                   ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(misuse.core.POST_TOO_LARGE PROPERTIES PASS_REGULAR_EXPRESSION "at most 1 GiB")
endif()

if(NOT CMAKE_CROSSCOMPILING AND NOT MSVC AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  set(EVENTSYS_SANITIZE OFF)
  add_executable(constant_time constant_time.cpp)
  eventsys_configure(constant_time STANDARD 11)
  target_compile_options(constant_time PRIVATE -fsanitize-coverage=trace-pc -fno-lto)
  add_test(NAME subscribing_takes_constant_time COMMAND constant_time)
endif()
