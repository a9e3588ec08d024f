eventsys_add_test(testing STANDARDS ${oldest_standard} SOURCES testing_test.cpp SANITIZERS address)
