# What `cmake --install` and CPack deliver. Nothing in it names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Headers suit any machine. An archive does not, so the files that describe it lie beside it.
if(EVENTSYS_HEADER_ONLY)
  set(home DATADIR)
  set(architecture ARCH_INDEPENDENT)
else()
  set(home LIBDIR)
  set(architecture "")
endif()
set(package_dir ${CMAKE_INSTALL_${home}}/cmake/eventsys)
set(pkgconfig_dir ${CMAKE_INSTALL_${home}}/pkgconfig)

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src DESTINATION ${CMAKE_INSTALL_DATADIR}/eventsys)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES scripts/eventsys-gdb.py scripts/eventsys.natvis DESTINATION ${CMAKE_INSTALL_DATADIR}/eventsys)
if(MSVC)  # Visual Studio links a .natvis among a program's sources into its debug information.
  target_sources(eventsys INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_DATADIR}/eventsys/eventsys.natvis>)
endif()
install(TARGETS eventsys EXPORT eventsys INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

file(RELATIVE_PATH sources_from_package ${CMAKE_INSTALL_FULL_${home}}/cmake/eventsys
     ${CMAKE_INSTALL_FULL_DATADIR}/eventsys/src)
configure_file(cmake/eventsys-config.cmake package/eventsys-config.cmake @ONLY)
write_basic_package_version_file(package/eventsys-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ${architecture})
install(EXPORT eventsys NAMESPACE eventsys:: FILE targets.cmake DESTINATION ${package_dir})
install(FILES cmake/components.cmake cmake/dependencies.cmake cmake/library.cmake
              cmake/supplements.cmake ${PROJECT_BINARY_DIR}/package/eventsys-config.cmake
              ${PROJECT_BINARY_DIR}/package/eventsys-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH includes_from_pkgconfig ${CMAKE_INSTALL_FULL_${home}}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH sources_from_pkgconfig ${CMAKE_INSTALL_FULL_${home}}/pkgconfig
     ${CMAKE_INSTALL_FULL_DATADIR}/eventsys/src)
set(pkgconfig_defines "")
set(pkgconfig_libs "")
if(NOT EVENTSYS_HEADER_ONLY)
  set(pkgconfig_defines -DEVENTSYS_COMPILED)
  set(pkgconfig_libs "-L\${pcfiledir}/.. -l$<TARGET_FILE_BASE_NAME:eventsys>")
endif()
configure_file(cmake/eventsys.pc.in package/eventsys.pc.in @ONLY)
# The archive's name may depend on the configuration, through CMAKE_DEBUG_POSTFIX.
set(pkgconfig_file ${PROJECT_BINARY_DIR}/package/$<CONFIG>/eventsys.pc)
file(GENERATE OUTPUT ${pkgconfig_file} INPUT ${PROJECT_BINARY_DIR}/package/eventsys.pc.in)
install(FILES ${pkgconfig_file} DESTINATION ${pkgconfig_dir})

set(single_header ${PROJECT_BINARY_DIR}/single/eventsys.h)
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-Doutput=${single_header}\"
              -P \"${PROJECT_SOURCE_DIR}/cmake/single_header.cmake\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${single_header} DESTINATION ${CMAKE_INSTALL_DATADIR}/eventsys)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ ZIP)
  set(CPACK_PACKAGE_FILE_NAME eventsys-${PROJECT_VERSION})
  if(NOT EVENTSYS_HEADER_ONLY)
    string(APPEND CPACK_PACKAGE_FILE_NAME -${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  endif()
  set(CPACK_SOURCE_IGNORE_FILES /build/ /\\\\.git/)
  include(CPack)
endif()
