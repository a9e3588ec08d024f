find_package(benchmark REQUIRED)

# Each file adds its own rows to the table. A file whose peer or dependency is missing says so.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources})
eventsys_configure(bench STANDARD 20)
target_link_libraries(bench PRIVATE benchmark::benchmark)
target_include_directories(bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench PRIVATE BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
                                         BENCH_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")

find_path(ENTT_INCLUDE_DIR entt/signal/dispatcher.hpp
          HINTS ${PROJECT_SOURCE_DIR}/build/tools/entt/include)
if(ENTT_INCLUDE_DIR)
  target_include_directories(bench SYSTEM PRIVATE ${ENTT_INCLUDE_DIR})
  target_compile_definitions(bench PRIVATE BENCH_ENTT="${ENTT_INCLUDE_DIR}")
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(SIGC QUIET IMPORTED_TARGET sigc++-3.0)
endif()
if(SIGC_FOUND)
  target_link_libraries(bench PRIVATE PkgConfig::SIGC)
  target_compile_definitions(bench PRIVATE BENCH_SIGC)
endif()

if(TARGET eventsys::wire)
  target_link_libraries(bench PRIVATE eventsys::wire)
  target_compile_definitions(bench PRIVATE BENCH_WIRE)
endif()

find_program(NATS_SERVER nats-server PATHS /usr/sbin)
if(TARGET eventsys::nats AND NATS_SERVER)
  target_link_libraries(bench PRIVATE eventsys::nats)
  target_compile_definitions(bench PRIVATE NATS_SERVER="${NATS_SERVER}")
endif()
