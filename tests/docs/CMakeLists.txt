if(MSVC OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -Wall -Werror -Wno-unused ${user_flags})
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  file(READ ${page} text)
  if(NOT text MATCHES "```cpp" OR
     (text MATCHES "#include <eventsys/(wire|record|link|nats)" AND NOT TARGET eventsys::nats) OR
     (text MATCHES "#include <eventsys/enet" AND NOT TARGET eventsys::enet) OR
     (text MATCHES "#include <eventsys/lua" AND NOT TARGET eventsys::lua) OR
     (text MATCHES "#include <eventsys/inspector" AND NOT TARGET eventsys::inspector))
    continue()
  endif()
  cmake_path(GET page STEM name)
  add_test(NAME docs.${name} COMMAND ${CMAKE_COMMAND} -Dpage=${page} "-Dcompile=${compile}"
                                     -P ${CMAKE_CURRENT_SOURCE_DIR}/samples.cmake)
endforeach()
