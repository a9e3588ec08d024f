eventsys_add_example(hero STANDARD 11 SOURCES main.cpp)

add_test(NAME example.hero COMMAND hero)
set_tests_properties(example.hero PROPERTIES
                     PASS_REGULAR_EXPRESSION "answers: cell 0x00900103.*still 0x00900103")
