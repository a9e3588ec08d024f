# Asks the package in CMAKE_PREFIX_PATH for several versions. With no language, this is quick.
cmake_minimum_required(VERSION 3.21)
project(versions LANGUAGES NONE)

foreach(request IN ITEMS any 1.0 1.1 2.0 2.1 3)
  string(REPLACE any "" version ${request})
  find_package(eventsys ${version} QUIET CONFIG PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH)
  if(eventsys_FOUND)
    string(APPEND found " ${request}")
  else()
    string(APPEND refused " ${request}")
  endif()
endforeach()
message(STATUS "Found:${found}. Refused:${refused}.")
