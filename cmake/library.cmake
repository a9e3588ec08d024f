# eventsys_add_library(<target> STATIC|OBJECT <part>...)
# Compiles each <part>.cpp of the directory in the global property EVENTSYS_SOURCES.
function(eventsys_add_library target type)
  get_property(directory GLOBAL PROPERTY EVENTSYS_SOURCES)
  set(sources "")
  foreach(part IN LISTS ARGN)
    list(APPEND sources ${directory}/${part}.cpp)
  endforeach()
  add_library(${target} ${type} ${sources})
  target_compile_definitions(${target} PRIVATE EVENTSYS_BUILDING_LIBRARY)
  # Each plugin gets a private copy, so that nothing else binds to it and it can be unloaded.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # A unique symbol, which the standard library can bring in, would keep a plugin loaded.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  # A game's clang-tidy is for its own code, and would refuse that option.
  set_property(TARGET ${target} PROPERTY CXX_CLANG_TIDY "")
  # The linker can leave out a part only if it is an object file of its own.
  set_property(TARGET ${target} PROPERTY UNITY_BUILD OFF)
endfunction()
