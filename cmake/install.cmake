# What `cmake --install` and CPack deliver. Nothing in it names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/eventsys)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(TARGETS eventsys EXPORT eventsys INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT eventsys NAMESPACE eventsys:: FILE targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(eventsys-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/eventsys-config.cmake cmake/components.cmake
              ${PROJECT_BINARY_DIR}/eventsys-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH includes_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/eventsys.pc.in eventsys.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/eventsys.pc DESTINATION ${pkgconfig_dir})

set(single_header ${PROJECT_BINARY_DIR}/single/eventsys.h)
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-Doutput=${single_header}\"
              -P \"${PROJECT_SOURCE_DIR}/cmake/single_header.cmake\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${single_header} DESTINATION ${CMAKE_INSTALL_DATADIR}/eventsys)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ ZIP)
  set(CPACK_PACKAGE_FILE_NAME eventsys-${PROJECT_VERSION})
  set(CPACK_SOURCE_IGNORE_FILES /build/ /\\\\.git/)
  include(CPack)
endif()
