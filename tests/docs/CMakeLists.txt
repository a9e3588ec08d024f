if(MSVC OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The build's own flags let a platform choose how far the samples are optimised.
separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS_DEBUG}")
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -Wall -Wextra -Werror -Wno-unused
            -Wno-missing-field-initializers ${flags} ${user_flags} ${mode_flag})
eventsys_precompile(core docs ${compile})
list(APPEND compile ${core})
set(link -pthread)
foreach(library IN LISTS EVENTSYS_LIBRARIES)
  set_target_properties(${library} PROPERTIES EXCLUDE_FROM_ALL OFF)
  if(library MATCHES "^eventsys(-wire)?$")  # No sample that is run needs another.
    list(APPEND link $<TARGET_FILE:${library}>)
  endif()
endforeach()
if(EVENTSYS_SANITIZE AND EVENTSYS_LIBRARIES)
  list(APPEND link -fsanitize=${EVENTSYS_SANITIZERS})
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  file(READ ${page} text)
  if(NOT text MATCHES "```cpp" OR
     (text MATCHES "#include <eventsys/(wire|record|link)" AND NOT TARGET eventsys::wire) OR
     (text MATCHES "#include <eventsys/nats" AND NOT TARGET eventsys::nats) OR
     (text MATCHES "#include <eventsys/enet" AND NOT TARGET eventsys::enet) OR
     (text MATCHES "#include <eventsys/lua" AND NOT TARGET eventsys::lua) OR
     (text MATCHES "#include <eventsys/inspector" AND NOT TARGET eventsys::inspector))
    continue()
  endif()
  cmake_path(GET page STEM name)
  add_test(NAME docs.${name} COMMAND ${CMAKE_COMMAND} -Dpage=${page} "-Dcompile=${compile}"
                                     "-Dlink=${link}" -P ${CMAKE_CURRENT_SOURCE_DIR}/samples.cmake)
endforeach()
