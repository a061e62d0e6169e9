set(back_ends "cpu (OpenMP)")
if(HALOGRID_WITH_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  string(APPEND back_ends ", gpu (CUDA ${CUDAToolkit_VERSION} for ${architectures})")
endif()
set(libraries "")
set(FFTW_VERSION ${FFTW_fftw3_VERSION})
foreach(library FFTW UCX INIH)
  if(${library}_VERSION)
    string(APPEND libraries "${library}: ${${library}_VERSION}\\n")
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/build_info.h.in
  "#define HG_RELEASE \"${PROJECT_VERSION}\"\n#define HG_COMMIT \"@commit@\"\n"
  "#define HG_BACK_ENDS \"${back_ends}\"\n#define HG_LIBRARIES \"${libraries}\"\n")
add_custom_target(build_info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DTEMPLATE=build_info.h.in
          -DOUTPUT=build_info.h -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake
  BYPRODUCTS build_info.h VERBATIM)

# The program without its tasks, so that tests can link it with tasks of their own.
halogrid_module(app
  SOURCES arguments.c command_check.c command_inspect.c command_run.c config.c config_parse.c
          ensemble.c gauge_links.c job.c job_commit.c key_values.c keys.c main.c session.c stop.c
          version.c
  USES hg_io hg_lattice)
add_dependencies(hg_app build_info)
target_include_directories(hg_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

halogrid_module(search_tasks
  SOURCES search_checkpoint.c search_job.c task_flowshop.c task_nqueens.c
  USES hg_app hg_treesearch)

halogrid_module(tasks
  SOURCES field_check.c field_run.c gauge_chain.c gauge_input.c propagator_output.c
          propagator_plan.c task_batched.c task_fft.c task_gauge.c task_poisson.c task_propagator.c
  USES hg_app hg_search_tasks hg_batched hg_multigrid hg_fft3d)

add_executable(halogrid tasks.c)
target_link_libraries(halogrid PRIVATE hg_tasks)
set_target_properties(halogrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
