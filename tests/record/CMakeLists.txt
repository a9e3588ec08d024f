eventsys_join_test(wire SOURCES record_test.cpp frames_test.cpp input_test.cpp fields_test.cpp
                                drift_test.cpp)
