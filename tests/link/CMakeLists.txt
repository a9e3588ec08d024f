if(NOT TARGET wire_cxx${newest_standard})
  return()
endif()

eventsys_join_test(wire SOURCES link_test.cpp forward_test.cpp peers_test.cpp limits_test.cpp
                   harm_test.cpp cause_test.cpp order_test.cpp)

eventsys_add_misuses(link misuse.cpp -DMSGPACK_NO_BOOST -idirafter${EVENTSYS_MSGPACK_INCLUDE_DIR})
foreach(component IN ITEMS nats enet)
  if(TARGET link_misuses AND TARGET eventsys::${component})
    string(TOUPPER WITH_${component} macro)
    target_link_libraries(link_misuses PRIVATE eventsys::${component})
    target_compile_definitions(link_misuses PRIVATE ${macro})
  endif()
endforeach()
