add_library(halogrid_library SHARED batched.c context.c dirac.c dirac_plan.c fft.c)
add_library(halogrid::halogrid ALIAS halogrid_library)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(halogrid_library PROPERTIES
  OUTPUT_NAME halogrid EXPORT_NAME halogrid VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports})
target_compile_definitions(halogrid_library PRIVATE HG_RELEASE="${PROJECT_VERSION}")
target_include_directories(halogrid_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# The installed package finds MPI in the language of the project that uses it.
target_link_libraries(halogrid_library PRIVATE hg_multigrid INTERFACE $<BUILD_INTERFACE:MPI::MPI_C>)
target_link_options(halogrid_library PRIVATE LINKER:--version-script=${exports})
