# The headers that need no library define only macros of their own, besides those of the standard
# headers that they include. `compile` is a compiler and its flags.
cmake_minimum_required(VERSION 3.21)

# Sets `result` to the names of the macros that the file `source` leaves defined.
function(macros_of source result)
  execute_process(COMMAND ${compile} -E -dM ${source} OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define [A-Za-z][A-Za-z0-9_]*" names "${text}")
  list(TRANSFORM names REPLACE "#define " "")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files ${root}/include/*)
list(FILTER files EXCLUDE REGEX "/detail/(nats|enet|lua|inspector|wire|record|link)/")
set(standard_includes "")
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^#include <[a-z_]+>")
  list(APPEND standard_includes ${lines})
endforeach()
list(REMOVE_DUPLICATES standard_includes)
list(JOIN standard_includes "\n" text)
file(WRITE standard_headers.cpp "${text}\n")

macros_of(standard_headers.cpp standard)
macros_of(${root}/tests/headers/every_header.hpp ours)
if(NOT EVENTSYS_FIELDS IN_LIST ours)
  message(FATAL_ERROR "The macros of eventsys itself were not found.")
endif()
list(REMOVE_ITEM ours ${standard} DECLARE_EVENT_TRAIT)
list(FILTER ours EXCLUDE REGEX "^EVENTSYS_")
if(ours)
  message(FATAL_ERROR "These macros leak: ${ours}")
endif()
