# The device library, for find_package(tailwatch).

include(CMakePackageConfigHelpers)

foreach(part IN ITEMS stream waveform wire c nanopb)
  if(TARGET tailwatch_${part})
    install(TARGETS tailwatch_${part} EXPORT tailwatch ARCHIVE COMPONENT library
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
  if(TARGET tailwatch_${part} AND EXISTS ${PROJECT_SOURCE_DIR}/lib/${part})
    # The host's half of lib/wire is part of the program, not of the installed library.
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/${part}/include/ TYPE INCLUDE COMPONENT library
      REGEX "/wire/(error|file_lock|files|footprint|host_monitor)\\.hpp$" EXCLUDE)
  endif()
endforeach()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tailwatch)
configure_file(tailwatch-config.cmake.in tailwatch-config.cmake @ONLY)
write_basic_package_version_file(tailwatch-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT tailwatch NAMESPACE tailwatch:: FILE tailwatch-targets.cmake DESTINATION ${config_dir}
  COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tailwatch-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/tailwatch-config-version.cmake DESTINATION ${config_dir} COMPONENT library)
