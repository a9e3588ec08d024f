# One of several directories that each find eventsys for themselves.
find_package(eventsys 1.1 REQUIRED)
find_package(eventsys 2.0 REQUIRED COMPONENTS wire ${part})
add_executable(part_${part} ../components.cpp)
target_link_libraries(part_${part} PRIVATE eventsys::${part})
