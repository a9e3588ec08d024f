if(NOT TARGET eventsys::lua)
  message(STATUS "Skipping the tests of eventsys::lua: its library was not found")
  return()
endif()

eventsys_join_test(catalog LIBRARIES eventsys::lua
                   SOURCES calls_test.cpp cycles_test.cpp editing_test.cpp flavours_test.cpp
                           safety_test.cpp sharing_test.cpp timers_test.cpp
                   DEFINITIONS LUA_MANUAL="${PROJECT_SOURCE_DIR}/docs/lua.md")
