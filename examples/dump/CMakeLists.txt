if(NOT TARGET eventsys::wire OR CMAKE_CROSSCOMPILING)
  message(STATUS "Skipping the dump example: it needs msgpack-cxx and a native build")
  return()
endif()

eventsys_add_example(dump STANDARD 11 SOURCES main.cpp LIBRARIES eventsys::wire)

add_test(NAME example.dump COMMAND dump ${PROJECT_SOURCE_DIR}/tests/golden/recording-v1.rec)
set_tests_properties(example.dump PROPERTIES FAIL_REGULAR_EXPRESSION "is cut|Sanitizer"
                     PASS_REGULAR_EXPRESSION "Damage at 7 .5, \"trap\".*frame 2")
