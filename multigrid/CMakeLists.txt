halogrid_module(multigrid
  SOURCES basis.c coarse.c cycle.c dense.c galerkin.c gcr.c hierarchy.c krylov.c memory.c multigrid.c
          near_null.c plan.c slice_refinement.c solver.c transfer.c tuner.c
  USES hg_lattice)
halogrid_kernels(multigrid kernels/multigrid_cpu.c 32)
halogrid_kernels(multigrid kernels/multigrid_gpu.cu 16 32)
halogrid_kernels(multigrid kernels/tensor_stencil.cu 16)
halogrid_kernels(multigrid kernels/tensor_transfer.cu 16)
halogrid_kernels(multigrid kernels/slices_cpu.c 64)
halogrid_kernels(multigrid kernels/slices_gpu.cu 64)
