add_library(hg_inject OBJECT inject.c full_disk.c ${PROJECT_SOURCE_DIR}/app/tasks/tasks.c)
if(HALOGRID_WITH_CUDA)
  # Ahead of the static runtime, whose own allocations would be wrapped too.
  target_link_libraries(hg_inject PUBLIC CUDA::cudart)
  target_link_options(hg_inject INTERFACE LINKER:--no-as-needed)
endif()
target_link_libraries(hg_inject PUBLIC hg_tasks)
foreach(name posix_memalign malloc calloc realloc open_memstream MPI_Init_thread hg_synchronize
             hg_event_record hg_device_free_bytes hg_reduced_apply hg_reduced_residual hg_stop_poll)
  target_link_options(hg_inject INTERFACE LINKER:--wrap=${name})
endforeach()

# The program with those faults, for tests/cli/test_faults.py.
add_executable(halogrid_injected $<TARGET_OBJECTS:hg_inject>)
target_link_libraries(halogrid_injected PRIVATE hg_inject)

halogrid_test(sweeps SOURCES test_sweeps.c scene.c USES hg_inject RANKS 2)
set_target_properties(test_sweeps PROPERTIES ENABLE_EXPORTS ON) # for MPI-IO's components

halogrid_test(locks SOURCES test_locks.c USES hg_io CPU_ONLY)
target_link_options(test_locks PRIVATE LINKER:--wrap=fcntl)

halogrid_test(api_faults SOURCES test_api_faults.c USES hg_inject hg_api RANKS 2)
