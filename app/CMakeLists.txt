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
halogrid_module(app FOLDERS cli config config/sections run SOURCES tasks/gauge/links.c USES hg_io hg_lattice)
add_dependencies(hg_app build_info)
target_include_directories(hg_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

halogrid_module(search_tasks FOLDERS tasks/search USES hg_app hg_treesearch)

halogrid_module(tasks
  FOLDERS tasks/batched tasks/field tasks/measurements tasks/propagator steps
  SOURCES tasks/gauge/chain.c tasks/gauge/fix.c tasks/gauge/input.c tasks/gauge/kept_links.c
          tasks/gauge/origin.c tasks/gauge/reading.c tasks/gauge/reused.c tasks/gauge/save.c
          tasks/gauge/task.c
  USES hg_app hg_search_tasks hg_batched hg_multigrid hg_fft3d)

add_executable(halogrid tasks/tasks.c)
target_link_libraries(halogrid PRIVATE hg_tasks)
set_target_properties(halogrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
