if(NOT TARGET nats_worker)
  message(STATUS "Skipping the Node client: it needs what the NATS tests need")
  return()
endif()

add_test(NAME node.client COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${NATS_SERVER}
                                  $<TARGET_FILE:nats_worker> ${PROJECT_SOURCE_DIR}/tests/golden)
set_tests_properties(node.client PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
