if(EMSCRIPTEN)
  return()
endif()

# add_plugin(<target> <source> [HEADER_ONLY]) also gives the tests its path, as the macro <TARGET>.
macro(add_plugin target source)
  add_library(${target} MODULE ${source})
  eventsys_configure(${target} STANDARD 14 ${ARGN})
  string(TOUPPER ${target} name)
  list(APPEND paths ${name}="$<TARGET_FILE:${target}>")
  list(APPEND plugins ${target})
endmacro()

foreach(plugin IN ITEMS plugin detaching_plugin)
  foreach(kind IN ITEMS hidden visible)
    add_plugin(${kind}_${plugin} ${plugin}.cpp)
    add_plugin(${kind}_header_only_${plugin} ${plugin}.cpp HEADER_ONLY)
    target_compile_definitions(${kind}_${plugin} PRIVATE NDEBUG)
    target_compile_definitions(${kind}_header_only_${plugin} PRIVATE NDEBUG)
  endforeach()
  set_target_properties(hidden_${plugin} hidden_header_only_${plugin}
                        PROPERTIES CXX_VISIBILITY_PRESET hidden)
endforeach()
add_plugin(first_version reloaded_plugin.cpp)
add_plugin(second_version reloaded_plugin.cpp)
target_compile_definitions(first_version PRIVATE VERSION=1)
target_compile_definitions(second_version PRIVATE VERSION=2)

eventsys_add_test(plugin UNITY BOTH_MODES SOURCES detach_test.cpp plugin_test.cpp
                  LIBRARIES ${CMAKE_DL_LIBS} DEFINITIONS ${paths} SANITIZERS address)
foreach(host IN LISTS plugin_targets)
  add_dependencies(${host} ${plugins})
endforeach()
# A plugin with default visibility then uses this host's copies of the templates that both have.
list(GET plugin_targets 0 exporting_host)
if(NOT WIN32)
  set_target_properties(${exporting_host} PROPERTIES ENABLE_EXPORTS ON)
endif()
