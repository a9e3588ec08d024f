if(NOT TARGET eventsys::wire OR CMAKE_CROSSCOMPILING OR NOT UNIX OR newest_standard LESS 20)
  message(STATUS "Skipping the wire tests: they need msgpack-cxx, C++20 and a native Unix build")
  return()
endif()

eventsys_add_test(wire UNITY STANDARDS ${newest_standard} LIBRARIES eventsys::wire
                  SOURCES codec_test.cpp ../support/heap.cpp
                  DEFINITIONS GOLDEN_DIRECTORY="${PROJECT_SOURCE_DIR}/tests/golden")
