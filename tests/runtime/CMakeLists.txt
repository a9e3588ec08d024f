set(EVENTSYS_TEST_COMPONENTS "lua;inspector" CACHE STRING "Those to test with the catalog")

set(sources catalog_test.cpp exposure_test.cpp value_test.cpp ../support/heap.cpp)
set(libraries ${CMAKE_DL_LIBS})
foreach(component IN LISTS EVENTSYS_TEST_COMPONENTS)
  if(TARGET eventsys::${component})
    file(GLOB tests CONFIGURE_DEPENDS ${component}_*.cpp)
    list(APPEND sources ${tests})
    list(APPEND libraries eventsys::${component})
    if(NOT MSVC)
      add_test(NAME manners.${component}
               COMMAND ${CMAKE_CXX_COMPILER} -std=c++11 -fno-exceptions -fno-rtti -fsyntax-only
                       ${EVENTSYS_WARNINGS} -Werror ${user_flags}
                       -include ${PROJECT_SOURCE_DIR}/tests/support/foreign_macros.hpp
                       -include eventsys/${component}.hpp ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
    endif()
  else()
    message(STATUS "Skipping the tests of eventsys::${component}: its library was not found")
  endif()
endforeach()

if(NOT EMSCRIPTEN)
  add_library(exposing_plugin MODULE plugin.cpp)
  eventsys_configure(exposing_plugin STANDARD 11 SANITIZERS address)
  set(plugin PLUGIN="$<TARGET_FILE:exposing_plugin>")
endif()

eventsys_add_test(runtime UNITY STANDARDS ${newest_standard} SOURCES ${sources}
                  LIBRARIES ${libraries}
                  DEFINITIONS ${plugin} LUA_MANUAL="${PROJECT_SOURCE_DIR}/docs/lua.md")
if(plugin)
  add_dependencies(${runtime_targets} exposing_plugin)
endif()
if(MSVC)
  target_compile_options(${runtime_targets} PRIVATE /utf-8 /bigobj)
endif()

eventsys_add_misuses(catalog misuse.cpp)
