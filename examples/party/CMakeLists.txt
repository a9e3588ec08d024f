if(NOT TARGET eventsys::enet OR CMAKE_CROSSCOMPILING)
  message(STATUS "Skipping the party example: it needs ENet, OpenSSL 3, msgpack-cxx and a native build")
  return()
endif()

eventsys_add_example(party STANDARD 11 SOURCES main.cpp LIBRARIES eventsys::enet)

add_test(NAME example.party COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE_DIR:party>)
set_tests_properties(example.party PROPERTIES TIMEOUT 120 FAIL_REGULAR_EXPRESSION Sanitizer)
