if(NOT TARGET eventsys::wire OR CMAKE_CROSSCOMPILING OR NOT UNIX OR newest_standard LESS 20)
  message(STATUS "Skipping the tests of recordings and links: they need msgpack-cxx, C++20 and a native Unix build")
  return()
endif()

eventsys_add_test(wire UNITY STANDARDS ${newest_standard} LIBRARIES eventsys::wire
                  SOURCES codec_test.cpp record_test.cpp link_test.cpp ../support/heap.cpp
                  DEFINITIONS GOLDEN_DIRECTORY="${PROJECT_SOURCE_DIR}/tests/golden")

eventsys_add_misuses(wire misuse.cpp -DMSGPACK_NO_BOOST -idirafter${EVENTSYS_MSGPACK_INCLUDE_DIR})

add_library(wire_manners OBJECT manners.cpp)
eventsys_configure(wire_manners STANDARD 11)
target_link_libraries(wire_manners PRIVATE eventsys::wire)
