pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(hg_test_support STATIC support/harness.c support/scratch_cache.c)
target_link_libraries(hg_test_support PUBLIC hg_comm PkgConfig::CMOCKA)
if(HALOGRID_SANITIZE OR HALOGRID_FUZZ)
  target_sources(hg_comm PRIVATE support/mpi_leaks.c)
endif()

# Open MPI must run more ranks than cores, as root in containers, and without spinning.
set(HALOGRID_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
  HALOGRID_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache ${HALOGRID_SANITIZER_ENVIRONMENT})

# halogrid_test(<name> SOURCES ... USES ... [RANKS <n>...] [CPU_ONLY | GPU_ONLY])
# Builds test_<name>, and runs it on each rank count: on the CPU, and on the GPU (label "gpu"),
# where it is skipped without one.
function(halogrid_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CPU_ONLY;GPU_ONLY" "" "SOURCES;USES;RANKS")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE hg_test_support ${arg_USES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(NOT arg_RANKS)
    set(arg_RANKS 1)
  endif()
  set(devices)
  if(NOT arg_GPU_ONLY)
    list(APPEND devices cpu)
  endif()
  if(HALOGRID_WITH_CUDA AND NOT arg_CPU_ONLY)
    list(APPEND devices gpu)
  endif()
  foreach(device ${devices})
    foreach(ranks ${arg_RANKS})
      set(test ${name}.${device}.${ranks})
      add_test(NAME ${test} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                    $<TARGET_FILE:test_${name}> ${device})
      set_tests_properties(${test} PROPERTIES LABELS ${device} TIMEOUT 600
        SKIP_REGULAR_EXPRESSION "ALL TESTS SKIPPED" ENVIRONMENT "${HALOGRID_TEST_ENVIRONMENT}")
    endforeach()
  endforeach()
endfunction()

add_subdirectory(core)
add_subdirectory(comm)
add_subdirectory(io)
add_subdirectory(lattice)
add_subdirectory(multigrid)
add_subdirectory(cli)
add_subdirectory(fft3d)
add_subdirectory(search)
add_subdirectory(batched)
add_subdirectory(api)
add_subdirectory(fuzz)
add_subdirectory(faults)
add_subdirectory(properties)
