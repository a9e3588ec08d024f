cmake_minimum_required(VERSION 3.21)
project(eventsys VERSION 1.0.0 DESCRIPTION "A typed event bus for games and applications"
        LANGUAGES CXX)

option(EVENTSYS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(EVENTSYS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(EVENTSYS_BUILD_BENCH "Build the benchmarks" OFF)

include(GNUInstallDirs)

add_library(eventsys INTERFACE)
add_library(eventsys::eventsys ALIAS eventsys)
target_compile_features(eventsys INTERFACE cxx_std_11)
target_include_directories(eventsys INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(cmake/components.cmake)
foreach(component IN ITEMS wire nats)
  eventsys_add_component(${component})
endforeach()

if(EVENTSYS_BUILD_TESTS OR EVENTSYS_BUILD_EXAMPLES OR EVENTSYS_BUILD_BENCH)
  include(cmake/programs.cmake)
endif()
if(EVENTSYS_BUILD_TESTS)
  enable_testing()
endif()
if(EVENTSYS_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(EVENTSYS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(EVENTSYS_BUILD_BENCH)
  add_subdirectory(bench)
endif()
