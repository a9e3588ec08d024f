# How the project's own tests, examples and benchmarks are compiled. None of it reaches users.
option(EVENTSYS_SANITIZE "Build tests and examples with sanitizers" OFF)
option(EVENTSYS_WARNINGS_AS_ERRORS "Fail on any warning" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
endif()

if(MSVC)
  set(EVENTSYS_WARNINGS /W4)
else()
  set(EVENTSYS_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endif()
set(EVENTSYS_SANITIZERS address,undefined)

# Turns on the warnings, and `sanitizers` if this build has any.
function(eventsys_instrument target sanitizers)
  target_compile_options(${target} PRIVATE ${EVENTSYS_WARNINGS})
  if(EVENTSYS_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
  endif()
  if(EVENTSYS_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    # These double g++'s compile time. The clang-sanitized platform keeps them.
    target_compile_options(${target} PRIVATE
                           $<$<CXX_COMPILER_ID:GNU>:-fno-sanitize=null,alignment,pointer-overflow>)
    target_compile_options(${target} PRIVATE  # Checks by calls are quicker to compile than inline ones.
                           $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  endif()
endfunction()

# eventsys_configure(<target> STANDARD <n> [HEADER_ONLY] [SANITIZERS <list for -fsanitize>])
# HEADER_ONLY compiles the library's bodies into the target, with the target's own flags.
function(eventsys_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HEADER_ONLY" "STANDARD;SANITIZERS" "")
  if(NOT arg_SANITIZERS)
    set(arg_SANITIZERS ${EVENTSYS_SANITIZERS})
  endif()
  eventsys_instrument(${target} ${arg_SANITIZERS})
  set_target_properties(${target} PROPERTIES CXX_STANDARD ${arg_STANDARD} CXX_STANDARD_REQUIRED ON)
  target_link_libraries(${target} PRIVATE ${CMAKE_THREAD_LIBS_INIT})
  if(arg_HEADER_ONLY)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  else()
    target_link_libraries(${target} PRIVATE eventsys::eventsys)
    set(arg_SANITIZERS ${EVENTSYS_SANITIZERS})  # Those of the library.
  endif()
  if(EVENTSYS_SANITIZE)
    target_link_options(${target} PRIVATE -fsanitize=${arg_SANITIZERS})
  endif()
endfunction()

# The libraries that this build compiles, each before those that it needs.
set(EVENTSYS_LIBRARIES "")
foreach(library IN ITEMS eventsys-inspector eventsys-lua eventsys-enet eventsys-nats eventsys-wire
                         eventsys-coro eventsys)
  if(TARGET ${library} AND NOT EVENTSYS_HEADER_ONLY)
    eventsys_instrument(${library} ${EVENTSYS_SANITIZERS})
    if(NOT library STREQUAL "eventsys-coro")  # Its objects are in the core's.
      list(APPEND EVENTSYS_LIBRARIES ${library})
    endif()
  endif()
endforeach()
