eventsys_add_test(model BOTH_MODES SOURCES model_test.cpp)
