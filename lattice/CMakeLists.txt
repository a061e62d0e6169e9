halogrid_module(lattice
  SOURCES blas.c field.c gauge.c gauge_fixing.c geometry.c hadrons.c laplacian.c momenta.c operator.c
          slice_fft.c source.c wilson.c
  USES hg_comm hg_batched hg_fft3d)
halogrid_kernels(lattice kernels/field_cpu.c 32 64)
halogrid_kernels(lattice kernels/wilson_cpu.c 32 64)
halogrid_kernels(lattice kernels/gauge_cpu.c 64)
halogrid_kernels(lattice kernels/field_gpu.cu 16 32 64)
halogrid_kernels(lattice kernels/wilson_gpu.cu 16 32 64)
halogrid_kernels(lattice kernels/gauge_gpu.cu 64)
halogrid_kernels(lattice kernels/contract_gpu.cu 64)
