find_program(NATS_SERVER nats-server PATHS /usr/sbin)
find_program(OPENSSL_PROGRAM openssl)
if(NOT (TARGET eventsys::nats AND NATS_SERVER AND OPENSSL_PROGRAM AND UNIX) OR CMAKE_CROSSCOMPILING
   OR newest_standard LESS 20)
  message(STATUS "Skipping the NATS tests: they need nats.c, nats-server, openssl, C++20 and a "
                 "native Unix build")
  return()
endif()

add_executable(nats_worker worker.cpp)
eventsys_configure(nats_worker STANDARD ${newest_standard})
target_include_directories(nats_worker PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(nats_worker PRIVATE eventsys::nats)

eventsys_join_test(wire SOURCES connection_test.cpp nats_test.cpp LIBRARIES eventsys::nats
                   DEFINITIONS NATS_SERVER="${NATS_SERVER}" OPENSSL="${OPENSSL_PROGRAM}"
                               WORKER="$<TARGET_FILE:nats_worker>")
