find_program(NATS_SERVER nats-server PATHS /usr/sbin)
if(NOT (TARGET eventsys::nats AND NATS_SERVER) OR CMAKE_CROSSCOMPILING)
  message(STATUS "Skipping the rpc example: it needs nats.c, nats-server and a native build")
  return()
endif()

eventsys_add_example(rpc STANDARD 11 SOURCES main.cpp LIBRARIES eventsys::nats)

add_test(NAME example.rpc COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE_DIR:rpc>)
set_tests_properties(example.rpc PROPERTIES TIMEOUT 120 FAIL_REGULAR_EXPRESSION Sanitizer
                     PASS_REGULAR_EXPRESSION "answers: cell 0x00900103")
