eventsys_add_test(model ONCE_NDEBUG SOURCES model_test.cpp)
