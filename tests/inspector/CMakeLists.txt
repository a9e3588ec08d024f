if(NOT TARGET eventsys::inspector)
  message(STATUS "Skipping the tests of eventsys::inspector: its library was not found")
  return()
endif()

eventsys_join_test(catalog SOURCES inspector_test.cpp LIBRARIES eventsys::inspector)
