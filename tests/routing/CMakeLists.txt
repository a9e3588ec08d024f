eventsys_add_test(routing UNITY BOTH_MODES
                  SOURCES any_of_test.cpp bubble_test.cpp ../support/heap.cpp)
eventsys_add_misuses(routing misuse.cpp)
