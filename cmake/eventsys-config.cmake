# find_package(eventsys [COMPONENTS wire nats enet lua inspector])
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/components.cmake)

foreach(eventsys_component IN LISTS eventsys_FIND_COMPONENTS)
  eventsys_add_component(${eventsys_component})
  if(TARGET eventsys::${eventsys_component})
    set(eventsys_${eventsys_component}_FOUND TRUE)
  elseif(eventsys_FIND_REQUIRED_${eventsys_component})
    set(eventsys_FOUND FALSE)
    set(eventsys_NOT_FOUND_MESSAGE "The component \"${eventsys_component}\" is not available. \
\"wire\" needs msgpack-cxx, \"nats\" nats.c too, \"enet\" ENet too, \"lua\" Lua 5.4 or LuaJIT, and \
\"inspector\" Dear ImGui; there are no others.")
  endif()
endforeach()
unset(eventsys_component)
