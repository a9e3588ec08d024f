eventsys_join_test(catalog SOURCES text_test.cpp)
eventsys_add_misuses(fields misuse.cpp)
