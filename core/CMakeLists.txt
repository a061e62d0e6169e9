halogrid_module(core
  SOURCES context.c device.c peer_memory.c pool.c shared_host.c timers.c work.c tuning_cache.c
  USES OpenMP::OpenMP_C m)
if(HALOGRID_WITH_CUDA)
  target_link_libraries(hg_core PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_sources(hg_core PRIVATE gpu_cuda.c)
else()
  target_sources(hg_core PRIVATE gpu_absent.c)
endif()
