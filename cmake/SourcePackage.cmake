# The target package_source makes halogrid-<version>.tar.gz.
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME halogrid-${PROJECT_VERSION})
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "") # the script chooses the files
set(CPACK_INSTALL_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/StageSource.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
