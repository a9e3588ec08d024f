find_program(EVENTSYS_GDB gdb)
find_program(EVENTSYS_PYTHON python3)
set(gdb_status 1)
if(EVENTSYS_GDB AND EVENTSYS_PYTHON AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND ${EVENTSYS_GDB} -nx -batch -ex "python gdb.parameter('suppress-cli-notifications')"
                  RESULT_VARIABLE gdb_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT gdb_status EQUAL 0)
  message(STATUS "Skipping the gdb script: it needs Linux, python3, and gdb 12 or later with Python")
  return()
endif()

set(check ${EVENTSYS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/checks.py ${EVENTSYS_GDB})

# As users build: with full debug information, and without sanitizers, which do not work under gdb.
add_executable(debuggee debuggee.cpp)
set_target_properties(debuggee PROPERTIES CXX_STANDARD ${oldest_standard})
target_include_directories(debuggee PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(debuggee PRIVATE ${EVENTSYS_WARNINGS} -g2 -O0)
add_test(NAME gdb.header_only COMMAND ${check} $<TARGET_FILE:debuggee>)

# The case with the least to go by: clang leaves out types, and the library describes nothing.
find_program(EVENTSYS_CLANG NAMES clang++-19 clang++)
if(NOT EVENTSYS_CLANG)
  message(STATUS "Skipping the gdb script's test of a compiled library: clang++ is not installed")
  return()
endif()
set(compile ${EVENTSYS_CLANG} -std=c++11 -DNDEBUG -DEVENTSYS_COMPILED -I${PROJECT_SOURCE_DIR}/include)
set(program ${CMAKE_CURRENT_BINARY_DIR}/debuggee_compiled)
add_custom_command(OUTPUT ${program} DEPENDS debuggee ${PROJECT_SOURCE_DIR}/src/bus.cpp VERBATIM
                   COMMAND ${compile} -DEVENTSYS_BUILDING_LIBRARY -c ${PROJECT_SOURCE_DIR}/src/bus.cpp -o bus.o
                   COMMAND ${compile} -DEVENTSYS_BUILDING_LIBRARY -c ${PROJECT_SOURCE_DIR}/src/routing.cpp -o routing.o
                   COMMAND ${compile} -g ${CMAKE_CURRENT_SOURCE_DIR}/debuggee.cpp bus.o routing.o -o ${program})
add_custom_target(debuggee_with_library ALL DEPENDS ${program})
add_test(NAME gdb.compiled COMMAND ${check} ${program} Printing Stepping)
