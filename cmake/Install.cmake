# What `cmake --install` and CPack deliver.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(HINDSIGHT_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING "Where the Python package is installed")
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Hindsight)

# Each export has its own dependencies, so a consumer needs only those of what it uses.
function(hindsight_export name)
  install(TARGETS ${ARGN} EXPORT ${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name} NAMESPACE hindsight:: DESTINATION ${package_directory})
endfunction()

hindsight_export(HindsightC hindsight_c)
hindsight_export(HindsightGame hindsight_events hindsight_prediction hindsight_publisher)
install(DIRECTORY ${HINDSIGHT_PUBLIC_INCLUDES} TYPE INCLUDE)
file(GLOB schemas schemas/*.fbs)
install(FILES ${schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/hindsight/schemas)

if(HINDSIGHT_TEST_KIT)
  hindsight_export(HindsightFormats hindsight_formats)
  hindsight_export(HindsightTestKit hindsight_judge hindsight_test_network hindsight_test_kit)
endif()
if(HINDSIGHT_TOOLS)
  hindsight_export(HindsightSubscriber hindsight_subscriber)
  install(TARGETS hindsight)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/python/hindsight DESTINATION ${HINDSIGHT_INSTALL_PYTHONDIR}
    PATTERN __pycache__ EXCLUDE)
  install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/hindsight)
  install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/hindsight)
endif()

write_basic_package_version_file(HindsightConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/HindsightConfig.cmake ${PROJECT_BINARY_DIR}/HindsightConfigVersion.cmake
  DESTINATION ${package_directory})

# Paths are relative to the file, so that the prefix can be chosen when installing.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(hindsight_pkgconfig name summary requires libraries)
  configure_file(cmake/hindsight.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
hindsight_pkgconfig(hindsight "Hindsight's C interface" "" -lhindsight)
hindsight_pkgconfig(hindsight-cxx "Hindsight's prediction runtime and publisher, for C++20" libzmq
  "-lhindsight_prediction -lhindsight_publisher -lhindsight_events -pthread")

# All that installing needs, without the tests.
add_custom_target(hindsight_installed_files)
add_dependencies(hindsight_installed_files hindsight_c hindsight_prediction)
if(HINDSIGHT_TEST_KIT)
  add_dependencies(hindsight_installed_files hindsight_test_kit)
endif()
if(HINDSIGHT_TOOLS)
  add_dependencies(hindsight_installed_files hindsight hindsight_python)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME hindsight)
set(CPACK_PACKAGE_CONTACT "The Hindsight project" CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION "The hindsight program, the C and C++ libraries with their headers, the schemas,
and the Python package.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cppzmq-dev, libfmt-dev, libsimdjson-dev, python3-flatbuffers, python3-zmq")
if(HINDSIGHT_TOOLS)
  # The service's files have fixed places, whatever the prefix, so only the package has them.
  set(service COMPONENT service EXCLUDE_FROM_ALL)
  install(FILES packaging/hindsight.service DESTINATION lib/systemd/system ${service})
  install(FILES packaging/sysusers.conf DESTINATION lib/sysusers.d RENAME hindsight.conf ${service})
  install(FILES packaging/recorder.toml DESTINATION /etc/hindsight ${service})
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Hindsight ALL / ${PROJECT_BINARY_DIR} Hindsight service /)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm)
  list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/)
endif()
include(CPack)
