if(NOT EMSCRIPTEN)
  add_library(exposing_plugin MODULE plugin.cpp)
  eventsys_configure(exposing_plugin STANDARD 11 SANITIZERS address)
  set(plugin PLUGIN="$<TARGET_FILE:exposing_plugin>")
endif()

eventsys_add_test(catalog UNITY STANDARDS ${newest_standard} LIBRARIES ${CMAKE_DL_LIBS}
                  SOURCES catalog_test.cpp exposure_test.cpp value_test.cpp ../support/heap.cpp
                  DEFINITIONS ${plugin})
if(plugin)
  add_dependencies(${catalog_targets} exposing_plugin)
endif()
if(MSVC)
  target_compile_options(${catalog_targets} PRIVATE /utf-8 /bigobj)
endif()

eventsys_add_misuses(catalog misuse.cpp)
