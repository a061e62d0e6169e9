halogrid_module(core
  SOURCES context.c device.c peer_memory.c pool.c shared_host.c timers.c tuning_cache.c
  USES OpenMP::OpenMP_C m)
if(HALOGRID_WITH_CUDA)
  target_link_libraries(hg_core PUBLIC CUDA::cudart_static)
  target_sources(hg_core PRIVATE gpu_cuda.c)
else()
  target_sources(hg_core PRIVATE gpu_absent.c)
endif()
