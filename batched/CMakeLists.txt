halogrid_module(batched SOURCES batched.c USES hg_core)
halogrid_kernels(batched cpu.c 32 64)
halogrid_kernels(batched gpu.cu 32 64)
