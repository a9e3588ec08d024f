eventsys_add_test(model SOURCES model_test.cpp)
