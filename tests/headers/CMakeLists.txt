set(include_dir ${PROJECT_SOURCE_DIR}/include)
add_test(NAME headers.includes_point_one_way
         COMMAND ${CMAKE_COMMAND} -Dinclude_dir=${include_dir}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
if(MSVC)
  return()
endif()

file(GLOB_RECURSE headers RELATIVE ${include_dir} CONFIGURE_DEPENDS ${include_dir}/*)
list(FILTER headers EXCLUDE REGEX "/detail/")
foreach(component IN ITEMS nats enet lua inspector)
  if(NOT TARGET eventsys::${component})
    list(FILTER headers EXCLUDE REGEX ${component})
  endif()
endforeach()
if(NOT TARGET eventsys::wire)
  list(FILTER headers EXCLUDE REGEX "wire|record|link|reply|transport|call|inbox")
endif()

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/alone.cpp "#include HEADER\nint main() {}\n")
foreach(header IN LISTS headers)
  set(standard 11)
  if(header MATCHES "coro")
    set(standard 20)
  endif()
  add_test(NAME headers.alone.${header}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++${standard} ${EVENTSYS_WARNINGS} -Werror
                   -fsyntax-only ${user_flags} "-DHEADER=<${header}>" alone.cpp)
endforeach()
