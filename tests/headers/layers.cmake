# Includes point one way: there is no cycle, and no header includes one of a higher layer.
cmake_minimum_required(VERSION 3.21)

# A header or library is in the last layer that matches it. Standard headers are in the first.
set(layers
    "."
    "^eventsys/(connection|listener|endpoint|bus)\\.hpp$|/detail/(extension/(core_access|named_caller|weak_bus)|typed/(requests|overloads|weak_requests))\\.hpp$"
    "^eventsys\\.h$|^eventsys/(timers|mailbox|coro|trace|testing|plugin|fields|peer|audience)\\.hpp$|/detail/(timers|mailbox|coro|trace|plugin|fields)/|^(mutex|thread|condition_variable|coroutine)$"
    "^eventsys/(catalog|value)\\.hpp$|/detail/catalog/"
    "^eventsys/(wire|record|link|reply|call|inbox|transport|peer_transport)\\.hpp$|/detail/(wire|record|link)/|^msgpack"
    "^eventsys/nats\\.hpp$|/detail/nats/|^nats"
    "^eventsys/enet\\.hpp$|/detail/enet/|^enet"
    "^eventsys/lua\\.hpp$|/detail/lua/|^lua"
    "^eventsys/inspector\\.hpp$|/detail/inspector/|^imgui")

# These reach the core through detail/extension.hpp alone.
set(opt_in "^eventsys/(detail/)?(timers|mailbox|coro|trace|testing|wire|record|link|nats|enet|fields|catalog|lua|inspector)[/.]")

function(layer_of name result)
  set(number 0)
  foreach(pattern IN LISTS layers)
    if(name MATCHES "${pattern}")
      set(${result} ${number} PARENT_SCOPE)
    endif()
    math(EXPR number "${number} + 1")
  endforeach()
endfunction()

file(GLOB_RECURSE headers RELATIVE ${include_dir} ${include_dir}/*)
if(NOT headers)
  message(FATAL_ERROR "No headers are in ${include_dir}.")
endif()
foreach(header IN LISTS headers)
  layer_of(${header} own)
  cmake_path(GET header PARENT_PATH directory)
  file(STRINGS ${include_dir}/${header} lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "([<\"])([^>\"]+)" found "${line}")
    set(included ${CMAKE_MATCH_2})
    if(CMAKE_MATCH_1 STREQUAL "\"")
      cmake_path(APPEND directory ${included} OUTPUT_VARIABLE included)
      cmake_path(NORMAL_PATH included)
      list(APPEND includes_of_${header} ${included})
    endif()
    if(header MATCHES "${opt_in}" AND included MATCHES "/detail/engine/")
      message(SEND_ERROR "${header} includes ${included}, in place of detail/extension.hpp.")
    endif()
    layer_of(${included} other)
    if(other GREATER own)
      message(SEND_ERROR "${header} includes ${included}, which lies above it.")
    endif()
  endforeach()
endforeach()

# Peels off the headers that include none of the rest. What stays is in or above a cycle.
while(headers)
  set(rest)
  foreach(header IN LISTS headers)
    foreach(included IN LISTS includes_of_${header})
      if(included IN_LIST headers)
        list(APPEND rest ${header})
        break()
      endif()
    endforeach()
  endforeach()
  if("${rest}" STREQUAL "${headers}")
    message(FATAL_ERROR "There is a cycle among: ${rest}")
  endif()
  set(headers ${rest})
endwhile()
