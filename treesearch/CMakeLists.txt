halogrid_module(treesearch
  SOURCES backlog.c flowshop.c flowshop_guess.c kernels/round_cpu.c search.c team.c
  CUDA_SOURCES kernels/round_gpu.cu
  USES hg_comm)
if(NOT HALOGRID_WITH_CUDA)
  target_sources(hg_treesearch PRIVATE kernels/round_gpu_absent.c)
endif()
