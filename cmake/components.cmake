# The installed package uses this file too, so that dependencies are looked up on the machine that
# uses them.

# Sets `result` to what links nats.c, or to nothing. Its own package cannot be used: Debian's is an
# error, since it names a file that is not installed.
function(eventsys_find_nats result)
  set(${result} "" PARENT_SCOPE)
  # The headers and the library are first looked for beside each other.
  if(EVENTSYS_NATS_LIBRARY)
    cmake_path(GET EVENTSYS_NATS_LIBRARY PARENT_PATH directory)
    find_path(EVENTSYS_NATS_INCLUDE_DIR nats/nats.h PATHS ${directory}/.. ${directory}/../..
              PATH_SUFFIXES include NO_DEFAULT_PATH)
  endif()
  find_path(EVENTSYS_NATS_INCLUDE_DIR nats/nats.h)
  if(NOT EVENTSYS_NATS_INCLUDE_DIR)
    return()
  endif()
  cmake_path(GET EVENTSYS_NATS_INCLUDE_DIR PARENT_PATH prefix)
  find_library(EVENTSYS_NATS_LIBRARY NAMES nats nats_static natsd nats_staticd PATHS ${prefix}
               PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib lib64 NO_DEFAULT_PATH)
  find_library(EVENTSYS_NATS_LIBRARY NAMES nats nats_static NAMES_PER_DIR)
  if(NOT EVENTSYS_NATS_LIBRARY)
    return()
  endif()

  file(REAL_PATH ${EVENTSYS_NATS_LIBRARY} library)
  if(library MATCHES "libnats(\\.so)?\\.([0-9]+\\.[0-9]+)")
    set(version ${CMAKE_MATCH_2})
    file(STRINGS ${EVENTSYS_NATS_INCLUDE_DIR}/nats/version.h agrees
         REGEX "NATS_VERSION_STRING +\"${version}\\.")
    if(NOT agrees)
      message(WARNING "eventsys::nats is left out: ${library} is version ${version}, and the \
headers in ${EVENTSYS_NATS_INCLUDE_DIR} are not. Set EVENTSYS_NATS_INCLUDE_DIR and \
EVENTSYS_NATS_LIBRARY to one installation.")
      return()
    endif()
  endif()

  set(libraries ${EVENTSYS_NATS_LIBRARY})
  if(library MATCHES "nats_static[^/]*$|\\.a$")
    # An archive does not say which of these it was built with.
    foreach(name IN ITEMS ssl crypto protobuf-c sodium)
      find_library(EVENTSYS_NATS_NEEDS_${name} NAMES ${name} lib${name} HINTS ${prefix}/lib)
      mark_as_advanced(EVENTSYS_NATS_NEEDS_${name})
      if(EVENTSYS_NATS_NEEDS_${name})
        list(APPEND libraries ${EVENTSYS_NATS_NEEDS_${name}})
      endif()
    endforeach()
    list(APPEND libraries ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ws2_32>)
  endif()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

# Defines eventsys::wire or eventsys::nats, if its dependency is found.
function(eventsys_add_component component)
  if(TARGET eventsys::${component})
    return()
  endif()
  if(component STREQUAL "wire")
    # msgpack-cxx's own package changes its name between versions, and Debian's asks for Boost.
    find_path(EVENTSYS_MSGPACK_INCLUDE_DIR msgpack.hpp)
    if(NOT EVENTSYS_MSGPACK_INCLUDE_DIR)
      return()
    endif()
    add_library(eventsys::wire INTERFACE IMPORTED GLOBAL)
    target_include_directories(eventsys::wire INTERFACE ${EVENTSYS_MSGPACK_INCLUDE_DIR})
    target_compile_definitions(eventsys::wire INTERFACE MSGPACK_NO_BOOST)
    target_link_libraries(eventsys::wire INTERFACE eventsys::eventsys)
  elseif(component STREQUAL "nats")
    eventsys_add_component(wire)
    eventsys_find_nats(nats_libraries)
    if(NOT (TARGET eventsys::wire AND nats_libraries))
      return()
    endif()
    find_package(Threads REQUIRED)
    add_library(eventsys::nats INTERFACE IMPORTED GLOBAL)
    target_include_directories(eventsys::nats INTERFACE ${EVENTSYS_NATS_INCLUDE_DIR})
    target_link_libraries(eventsys::nats INTERFACE eventsys::wire ${nats_libraries}
                                                   ${CMAKE_THREAD_LIBS_INIT})
  endif()
endfunction()
