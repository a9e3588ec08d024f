add_test(NAME headers.includes_point_one_way
         COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_executable(packed packed.cpp)
eventsys_configure(packed STANDARD ${newest_standard})
add_test(NAME headers.work_under_pragma_pack COMMAND packed)
if(MSVC)
  return()
endif()

set(compile ${CMAKE_CXX_COMPILER} ${EVENTSYS_WARNINGS} -Werror ${user_flags})
add_test(NAME headers.leak_no_macros
         COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR}
                 "-Dcompile=${CMAKE_CXX_COMPILER};-std=c++${newest_standard};${user_flags}"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/macros.cmake)

set(include_dir ${PROJECT_SOURCE_DIR}/include)
file(GLOB headers RELATIVE ${include_dir} CONFIGURE_DEPENDS ${include_dir}/*.h ${include_dir}/*/*.hpp)
set(with "")
foreach(component IN ITEMS wire nats enet lua inspector)
  if(TARGET eventsys::${component})
    string(TOUPPER -DWITH_${component} flag)
    list(APPEND with ${flag})
  elseif(component STREQUAL "wire")
    list(FILTER headers EXCLUDE REGEX "wire|record|link|reply|call")
  else()
    list(FILTER headers EXCLUDE REGEX ${component})
  endif()
endforeach()

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/alone.cpp "#include HEADER\nint main() {}\n")
foreach(header IN LISTS headers)
  set(standard 11)
  if(header MATCHES "coro")
    set(standard 20)
  endif()
  add_test(NAME headers.alone.${header}
           COMMAND ${compile} -std=c++${standard} ${mode_flag} -fsyntax-only "-DHEADER=<${header}>"
                   alone.cpp)
endforeach()

# The tests that follow are header-only, so that they see the bodies too.
set(without_exceptions ${with})
list(FILTER without_exceptions INCLUDE REGEX "LUA|INSPECTOR")
add_test(NAME headers.need_no_exceptions
         COMMAND ${compile} -std=c++11 -fno-exceptions -fno-rtti -fsyntax-only ${without_exceptions}
                 -include ${CMAKE_CURRENT_SOURCE_DIR}/every_header.hpp "-DHEADER=<new>" alone.cpp)

find_path(EVENTSYS_XLIB_INCLUDE_DIR X11/Xlib.h)
find_path(EVENTSYS_LIBEV_INCLUDE_DIR ev++.h)
if(NOT (EVENTSYS_XLIB_INCLUDE_DIR AND EVENTSYS_LIBEV_INCLUDE_DIR AND CMAKE_SYSTEM_NAME STREQUAL "Linux"))
  message(STATUS "Skipping the tests beside other headers: they need Linux, Xlib and libev")
  return()
endif()
foreach(order IN ITEMS others_first others_last)
  add_test(NAME headers.${order}
           COMMAND ${compile} -std=c++${newest_standard} -fsyntax-only ${with}
                   -idirafter${EVENTSYS_XLIB_INCLUDE_DIR} -idirafter${EVENTSYS_LIBEV_INCLUDE_DIR}
                   ${CMAKE_CURRENT_SOURCE_DIR}/${order}.cpp)
endforeach()

# Never built: it gives clang-tidy the flags.
add_library(header_sources OBJECT EXCLUDE_FROM_ALL others_first.cpp others_last.cpp)
eventsys_configure(header_sources STANDARD ${newest_standard})
