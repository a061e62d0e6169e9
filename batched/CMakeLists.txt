halogrid_module(batched SOURCES batched.c USES hg_core)
foreach(source cpu/cpu_real.c cpu/cpu_complex.c gpu/gpu_real.cu gpu/gpu_complex.cu)
  halogrid_kernels(batched ${source} 32 64)
endforeach()
