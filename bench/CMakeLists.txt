find_package(benchmark REQUIRED)
set(EVENTSYS_BENCH_ALIGNMENTS 16 CACHE STRING "The function alignments to build the benchmarks with")
option(EVENTSYS_BENCH_UNOPTIMISED "Also build the everyday rows at -O0" OFF)

add_executable(report report.cpp)
eventsys_configure(report STANDARD 20)

# Each file adds its own rows to the table. A file whose peer or dependency is missing says so.
add_library(bench_table OBJECT table.cpp)
eventsys_configure(bench_table STANDARD 20)
target_link_libraries(bench_table PUBLIC benchmark::benchmark)
target_include_directories(bench_table PUBLIC . ${PROJECT_SOURCE_DIR}/tests)

find_path(ENTT_INCLUDE_DIR entt/signal/dispatcher.hpp
          HINTS ${PROJECT_SOURCE_DIR}/build/tools/entt/include)
if(ENTT_INCLUDE_DIR)
  target_include_directories(bench_table SYSTEM PUBLIC ${ENTT_INCLUDE_DIR})
  target_compile_definitions(bench_table PUBLIC BENCH_ENTT="${ENTT_INCLUDE_DIR}")
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(SIGC QUIET IMPORTED_TARGET sigc++-3.0)
endif()
if(SIGC_FOUND)
  target_link_libraries(bench_table PUBLIC PkgConfig::SIGC)
  target_compile_definitions(bench_table PUBLIC BENCH_SIGC)
endif()

# add_bench(<target> <globs of its sources>)
function(add_bench target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${target} ${sources})
  eventsys_configure(${target} STANDARD 20)
  target_link_libraries(${target} PRIVATE bench_table)
endfunction()

# Indirect calls are predicted well or badly by their addresses, so the core's rows are built
# several times.
foreach(alignment IN LISTS EVENTSYS_BENCH_ALIGNMENTS)
  add_bench(core_aligned_${alignment} bus/game/*.cpp bus/everyday/*.cpp bus/*.cpp timers.cpp)
  target_compile_options(core_aligned_${alignment} PRIVATE -falign-functions=${alignment})
endforeach()

if(EVENTSYS_BENCH_UNOPTIMISED)
  add_bench(unoptimised bus/everyday/*.cpp)
  target_compile_options(unoptimised PRIVATE -O0 -UNDEBUG)
endif()

add_bench(modules compile.cpp enet.cpp inspector.cpp mailbox.cpp nats.cpp record.cpp trace.cpp)
target_compile_definitions(modules PRIVATE BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
                                           BENCH_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
if(TARGET eventsys::wire)
  target_link_libraries(modules PRIVATE eventsys::wire)
  target_compile_definitions(modules PRIVATE BENCH_WIRE)
endif()

find_program(NATS_SERVER nats-server PATHS /usr/sbin)
if(TARGET eventsys::nats AND NATS_SERVER)
  target_link_libraries(modules PRIVATE eventsys::nats)
  target_compile_definitions(modules PRIVATE NATS_SERVER="${NATS_SERVER}")
endif()

if(TARGET eventsys::enet)
  target_link_libraries(modules PRIVATE eventsys::enet)
  target_compile_definitions(modules PRIVATE BENCH_ENET)
endif()

if(TARGET eventsys::inspector)
  target_link_libraries(modules PRIVATE eventsys::inspector)
  target_compile_definitions(modules PRIVATE BENCH_INSPECTOR)
endif()

# The two Luas cannot share a program.
foreach(flavour IN ITEMS LUA LUAJIT)
  eventsys_find_lua(${flavour} lua)
  string(TOLOWER scripts_${flavour} target)
  if(lua)
    add_bench(${target} lua.cpp)
    target_link_libraries(${target} PRIVATE ${lua})
  else()
    message(STATUS "Skipping the benchmark ${target}: its library was not found")
  endif()
endforeach()
