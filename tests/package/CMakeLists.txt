if(NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(ways find_package pkg-config cpack single_header fetch subdirectory without_testing
         without_fuzzer)
if(TARGET eventsys::nats)
  list(APPEND ways nats_choice)
endif()
if(TARGET eventsys::nats AND TARGET eventsys::enet AND TARGET eventsys::lua AND TARGET eventsys::inspector)
  list(APPEND ways components)
endif()
find_program(CONAN conan HINTS ${PROJECT_SOURCE_DIR}/build/tools/conan/bin)
if(CONAN)
  list(APPEND ways conan)
else()
  message(STATUS "Skipping the Conan recipe: conan is not installed")
endif()

foreach(way IN LISTS ways)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way})
  set_tests_properties(package.${way} PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CONAN=${CONAN}")
endforeach()

if(components IN_LIST ways)
  # Never built: it gives clang-tidy the flags.
  add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/components.cpp)
  target_link_libraries(consumer_sources PRIVATE eventsys::nats eventsys::enet eventsys::lua eventsys::inspector)
endif()
