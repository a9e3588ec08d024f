eventsys_join_test(wire SOURCES record_test.cpp exact_test.cpp drift_test.cpp)
