halogrid_module(core
  FOLDERS .
  SOURCES device/device.c device/foreign_memory.c device/nearness.c device/peer_memory.c device/pool.c
          device/shared_host.c device/spares.c device/watch.c device/word_steps.c
  USES OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
halogrid_back_ends(core GPU device/gpu_cuda.c ABSENT device/gpu_absent.c)
if(HALOGRID_WITH_CUDA)
  target_link_libraries(hg_core PUBLIC CUDA::cudart_static)
endif()
