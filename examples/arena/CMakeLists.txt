eventsys_add_example(arena STANDARD 20 SOURCES main.cpp)

find_package(SDL2 QUIET)
if(TARGET SDL2::SDL2)
  target_link_libraries(arena PRIVATE SDL2::SDL2)
  target_compile_definitions(arena PRIVATE ARENA_WINDOW SDL_MAIN_HANDLED)
endif()
# Debian's Dear ImGui has its backend for SDL's renderer only as source.
find_file(ARENA_IMGUI_RENDERER imgui_impl_sdlrenderer.cpp
          PATHS /usr/share/doc/libimgui-dev/examples/backends)
if(TARGET SDL2::SDL2 AND TARGET eventsys::inspector AND ARENA_IMGUI_RENDERER)
  add_library(arena_renderer STATIC ${ARENA_IMGUI_RENDERER})
  target_include_directories(arena_renderer SYSTEM PUBLIC ${EVENTSYS_IMGUI_INCLUDE_DIR}/backends)
  target_link_libraries(arena_renderer PUBLIC eventsys::inspector SDL2::SDL2)
  set_target_properties(arena_renderer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(arena PRIVATE arena_renderer)
  target_compile_definitions(arena PRIVATE ARENA_INSPECTOR)
endif()
if(TARGET eventsys::lua)
  target_link_libraries(arena PRIVATE eventsys::lua)
  target_compile_definitions(arena PRIVATE ARENA_MODS)
endif()
if(TARGET eventsys::wire)
  target_link_libraries(arena PRIVATE eventsys::wire)
  target_compile_definitions(arena PRIVATE ARENA_RECORDING)
endif()

add_test(NAME example.arena
         COMMAND ${CMAKE_COMMAND} -Darena=$<TARGET_FILE:arena> -Drecords=$<TARGET_EXISTS:eventsys::wire>
                 -Dmod=$<$<TARGET_EXISTS:eventsys::lua>:${CMAKE_CURRENT_SOURCE_DIR}/chain.lua>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
