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

# eventsys_configure(<target> STANDARD <n> [SANITIZERS <list for -fsanitize>])
function(eventsys_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "STANDARD;SANITIZERS" "")
  target_link_libraries(${target} PRIVATE eventsys::eventsys ${CMAKE_THREAD_LIBS_INIT})
  target_compile_options(${target} PRIVATE ${EVENTSYS_WARNINGS})
  set_target_properties(${target} PROPERTIES CXX_STANDARD ${arg_STANDARD} CXX_STANDARD_REQUIRED ON)
  if(EVENTSYS_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
  endif()
  if(EVENTSYS_SANITIZE)
    if(NOT arg_SANITIZERS)
      set(arg_SANITIZERS address,undefined)
    endif()
    target_compile_options(${target} PRIVATE -fsanitize=${arg_SANITIZERS} -fno-sanitize-recover=all)
    # These double g++'s compile time. The clang-sanitized platform keeps them.
    target_compile_options(${target} PRIVATE
                           $<$<CXX_COMPILER_ID:GNU>:-fno-sanitize=null,alignment,pointer-overflow>)
    target_compile_options(${target} PRIVATE  # Checks by calls are quicker to compile than inline ones.
                           $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
    target_link_options(${target} PRIVATE -fsanitize=${arg_SANITIZERS})
  endif()
endfunction()
