if(NOT TARGET eventsys::enet)
  message(STATUS "Skipping the ENet tests: they need ENet and OpenSSL 3")
  return()
endif()

eventsys_join_test(wire SOURCES enet_test.cpp processes_test.cpp network_test.cpp soak_test.cpp
                           handshake_test.cpp tampering_test.cpp trust_test.cpp
                   LIBRARIES eventsys::enet)
