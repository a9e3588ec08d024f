if(NOT TARGET eventsys::lua)
  message(STATUS "Skipping the tests of eventsys::lua: its library was not found")
  return()
endif()

eventsys_join_test(catalog SOURCES calls_test.cpp safety_test.cpp LIBRARIES eventsys::lua
                   DEFINITIONS LUA_MANUAL="${PROJECT_SOURCE_DIR}/docs/lua.md")
