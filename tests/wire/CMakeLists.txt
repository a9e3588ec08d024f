if(NOT TARGET eventsys::wire OR CMAKE_CROSSCOMPILING OR NOT UNIX OR newest_standard LESS 20)
  message(STATUS "Skipping the wire tests: they need msgpack-cxx, C++20 and a native Unix build")
  return()
endif()

eventsys_add_test(wire UNITY STANDARDS ${newest_standard} LIBRARIES eventsys::wire
                  SOURCES codec_test.cpp record_test.cpp exact_test.cpp drift_test.cpp link_test.cpp
                          forward_test.cpp peers_test.cpp ../support/heap.cpp
                  DEFINITIONS GOLDEN_DIRECTORY="${PROJECT_SOURCE_DIR}/tests/golden")
if(TARGET nats_worker)
  target_sources(${wire_targets} PRIVATE ../nats/connection_test.cpp ../nats/nats_test.cpp)
  target_link_libraries(${wire_targets} PRIVATE eventsys::nats)
  target_compile_definitions(${wire_targets} PRIVATE NATS_SERVER="${NATS_SERVER}"
                             OPENSSL="${OPENSSL_PROGRAM}" WORKER="$<TARGET_FILE:nats_worker>")
  add_dependencies(${wire_targets} nats_worker)
endif()
if(TARGET eventsys::enet)
  target_sources(${wire_targets} PRIVATE ../enet/enet_test.cpp ../enet/processes_test.cpp)
  target_link_libraries(${wire_targets} PRIVATE eventsys::enet)
else()
  message(STATUS "Skipping the ENet tests: they need ENet")
endif()

eventsys_add_misuses(wire misuse.cpp -DMSGPACK_NO_BOOST -idirafter${EVENTSYS_MSGPACK_INCLUDE_DIR})
if(TARGET eventsys::nats)
  target_link_libraries(wire_misuses PRIVATE eventsys::nats)
  target_compile_definitions(wire_misuses PRIVATE WITH_NATS)
endif()
if(TARGET eventsys::enet)
  target_link_libraries(wire_misuses PRIVATE eventsys::enet)
  target_compile_definitions(wire_misuses PRIVATE WITH_ENET)
endif()
