if(NOT TARGET eventsys::inspector)
  message(STATUS "Skipping the tests of eventsys::inspector: its library was not found")
  return()
endif()

eventsys_join_test(catalog LIBRARIES eventsys::inspector
                   SOURCES addr2line_test.cpp inspector_test.cpp labels_test.cpp pending_test.cpp)
