eventsys_add_example(arena STANDARD 20 SOURCES main.cpp)

find_package(SDL2 QUIET)
if(TARGET SDL2::SDL2)
  target_link_libraries(arena PRIVATE SDL2::SDL2)
  target_compile_definitions(arena PRIVATE ARENA_WINDOW SDL_MAIN_HANDLED)
endif()
if(TARGET eventsys::wire)
  target_link_libraries(arena PRIVATE eventsys::wire)
  target_compile_definitions(arena PRIVATE ARENA_RECORDING)
endif()

add_test(NAME example.arena
         COMMAND ${CMAKE_COMMAND} -Darena=$<TARGET_FILE:arena> -Drecords=$<TARGET_EXISTS:eventsys::wire>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
