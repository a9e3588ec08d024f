set(EVENTSYS_TEST_STANDARDS "11;20" CACHE STRING "The C++ standards to test, lowest first")
set(EVENTSYS_TEST_SUITES "*" CACHE STRING "The directories of tests/ to build, as a list of globs")
option(EVENTSYS_TEST_MISUSES "Test the errors of code that must not compile" ON)
set(EVENTSYS_GTEST_SOURCE "" CACHE PATH "GoogleTest's sources, where its libraries do not fit")

if(EVENTSYS_GTEST_SOURCE)
  add_library(gtest OBJECT ${EVENTSYS_GTEST_SOURCE}/src/gtest-all.cc
                           ${EVENTSYS_GTEST_SOURCE}/src/gtest_main.cc)
  add_library(GTest::gtest_main ALIAS gtest)
  target_include_directories(gtest SYSTEM PUBLIC ${EVENTSYS_GTEST_SOURCE}/include
                                          PRIVATE ${EVENTSYS_GTEST_SOURCE})
  target_compile_options(gtest PRIVATE -O0)
else()
  find_package(GTest)
endif()
if(NOT TARGET GTest::gtest_main)
  message(FATAL_ERROR "The tests need GoogleTest. Install it, or pass -DEVENTSYS_BUILD_TESTS=OFF.")
endif()
if(GTest_VERSION VERSION_GREATER_EQUAL 1.13)
  message(STATUS "GoogleTest ${GTest_VERSION} cannot build as C++11; testing C++17 in its place")
  list(TRANSFORM EVENTSYS_TEST_STANDARDS REPLACE 11 17)
endif()
list(GET EVENTSYS_TEST_STANDARDS 0 oldest_standard)
list(GET EVENTSYS_TEST_STANDARDS -1 newest_standard)
include(GoogleTest)

# For tests that run the compiler themselves.
set(user_flags -I${PROJECT_SOURCE_DIR}/include)
if(NOT EVENTSYS_HEADER_ONLY)
  set(mode_flag -DEVENTSYS_COMPILED)
endif()
if(TARGET eventsys::wire)
  list(APPEND user_flags -DMSGPACK_NO_BOOST -idirafter${EVENTSYS_MSGPACK_INCLUDE_DIR})
endif()
if(TARGET eventsys::nats)
  list(APPEND user_flags -idirafter${EVENTSYS_NATS_INCLUDE_DIR})
endif()
if(TARGET eventsys_ENET)
  list(APPEND user_flags -idirafter${EVENTSYS_ENET_INCLUDE_DIR})
endif()
if(EVENTSYS_OPENSSL_INCLUDE_DIR)
  list(APPEND user_flags -idirafter${EVENTSYS_OPENSSL_INCLUDE_DIR})
endif()
if(TARGET eventsys_LUA)
  list(APPEND user_flags -isystem${EVENTSYS_LUA_INCLUDE_DIR})
elseif(TARGET eventsys_LUAJIT)
  list(APPEND user_flags -isystem${EVENTSYS_LUAJIT_INCLUDE_DIR})
endif()
if(TARGET eventsys_IMGUI)
  list(APPEND user_flags -isystem${EVENTSYS_IMGUI_INCLUDE_DIR})
endif()

# eventsys_precompile(<result> <name> <compiler and flags>)
# Sets `result` to flags that spare such a compiler the reading of the core. A header-only build
# gets none, so that it meets the headers as a user does.
function(eventsys_precompile result name)
  set(${result} "" PARENT_SCOPE)
  if(EVENTSYS_HEADER_ONLY)
    return()
  endif()
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${name}_core.hpp)
  file(CONFIGURE OUTPUT ${header} CONTENT "#include <eventsys/bus.hpp>\n")
  add_custom_command(OUTPUT ${header}.gch DEPFILE ${header}.d VERBATIM
                     COMMAND ${ARGN} -xc++-header ${header} -MD -MF ${header}.d -MT ${header}.gch
                             -o ${header}.gch)
  add_custom_target(${name}_core ALL DEPENDS ${header}.gch)
  set(${result} -include ${header} PARENT_SCOPE)
endfunction()

# eventsys_add_test(<name> [UNITY] [HEADER_ONLY | BOTH_MODES] SOURCES <files>
#                   [LIBRARIES <targets>] [DEFINITIONS <macros>] [STANDARDS <list>]
#                   [SANITIZERS <list for -fsanitize>])
# Builds <name>_cxxNN for each standard, and sets <name>_targets to them. UNITY compiles the
# sources as one file, which is several times quicker; their names must then not clash.
# BOTH_MODES builds the second standard header-only and with NDEBUG. The debug build's thread check
# keeps a bus's state alive, and so hides a missing hold from the sanitizers.
function(eventsys_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNITY;HEADER_ONLY;BOTH_MODES" "SANITIZERS"
                        "SOURCES;LIBRARIES;DEFINITIONS;STANDARDS")
  if(NOT arg_STANDARDS)
    set(arg_STANDARDS ${EVENTSYS_TEST_STANDARDS})
  endif()
  set(targets)
  foreach(standard IN LISTS arg_STANDARDS)
    set(target ${name}_cxx${standard})
    add_executable(${target} ${arg_SOURCES})
    set(mode "")
    if(arg_HEADER_ONLY OR (arg_BOTH_MODES AND targets))
      set(mode HEADER_ONLY)
    endif()
    eventsys_configure(${target} STANDARD ${standard} ${mode} SANITIZERS ${arg_SANITIZERS})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${arg_UNITY} UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
    if(arg_BOTH_MODES AND targets)
      target_compile_definitions(${target} PRIVATE NDEBUG)
    endif()
    target_link_libraries(${target} PRIVATE GTest::gtest_main ${arg_LIBRARIES})
    if(EVENTSYS_GTEST_SOURCE)  # An emulator is slow to start, so all tests share one process.
      add_test(NAME ${target} COMMAND ${target})
    else()
      gtest_discover_tests(${target} TEST_PREFIX ${target}. DISCOVERY_MODE PRE_TEST
                           DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
    endif()
    list(APPEND targets ${target})
  endforeach()
  set(${name}_targets ${targets} PARENT_SCOPE)
endfunction()

# eventsys_join_test(<name> SOURCES <files> [LIBRARIES <targets>] [DEFINITIONS <macros>])
# Adds tests to the program of another directory, if that is built. They share its fixtures, which
# are then compiled once.
function(eventsys_join_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEFINITIONS")
  set(target ${name}_cxx${newest_standard})
  if(TARGET ${target})
    target_sources(${target} PRIVATE ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
    target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  endif()
endfunction()

# eventsys_add_misuses(<name> <file> [<compiler flags>])
# Tests each `#if defined(CASE)  // error: <text>` of the file, as support/misuse.cmake describes.
function(eventsys_add_misuses name file)
  if(NOT EVENTSYS_TEST_MISUSES OR CMAKE_CROSSCOMPILING OR MSVC)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  # Without any case the file must compile, or every case would fail for the wrong reason.
  add_library(${name}_misuses OBJECT ${file})
  set(standard 11)
  if("${ARGN}" MATCHES "-std=c\\+\\+([0-9]+)")
    set(standard ${CMAKE_MATCH_1})
  endif()
  eventsys_configure(${name}_misuses STANDARD ${standard})
  target_compile_options(${name}_misuses PRIVATE ${ARGN})
  set(compile ${CMAKE_CXX_COMPILER} -std=c++11 -I${PROJECT_SOURCE_DIR}/include ${mode_flag} ${ARGN})
  set(core)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")  # It would add a line that no user sees.
    eventsys_precompile(core ${name}_misuses ${compile})
  endif()
  file(STRINGS ${file} cases REGEX "// error: ")
  foreach(case IN LISTS cases)
    string(REGEX MATCH "defined\\(([A-Z_0-9]+)\\) +// error: (.*)" found "${case}")
    add_test(NAME misuse.${name}.${CMAKE_MATCH_1}
             COMMAND ${CMAKE_COMMAND} "-Dexpected=${CMAKE_MATCH_2}"
                     "-Dcommand=${compile};${core};-fsyntax-only;-D${CMAKE_MATCH_1};${file}"
                     -P ${PROJECT_SOURCE_DIR}/tests/support/misuse.cmake)
  endforeach()
endfunction()

list(TRANSFORM EVENTSYS_TEST_SUITES APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
file(GLOB suites CONFIGURE_DEPENDS ${patterns})
set(joined ${suites})
list(FILTER joined INCLUDE REGEX "/(catalog|wire)/CMakeLists.txt$")  # Others join their programs.
list(PREPEND suites ${joined})
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
