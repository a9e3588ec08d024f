eventsys_add_test(model SOURCES model_test.cpp)
eventsys_add_ndebug_test(model SOURCES model_test.cpp)
