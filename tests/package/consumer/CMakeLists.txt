# A user's project, which ../check copies out of the checkout together with the first example.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
enable_testing()

if(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(eventsys GIT_REPOSITORY ${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(eventsys)
elseif(WAY STREQUAL "subdirectory")
  add_subdirectory(${FROM} eventsys)
else()
  find_package(eventsys 1.0 REQUIRED ${COMPONENTS})
endif()

add_executable(hero main.cpp)
target_link_libraries(hero PRIVATE eventsys::eventsys)

if(inspector IN_LIST COMPONENTS)
  add_executable(components components.cpp)
  target_link_libraries(components PRIVATE eventsys::nats eventsys::enet eventsys::lua eventsys::inspector)
endif()
