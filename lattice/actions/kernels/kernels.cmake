# The actions' kernels, with the precisions of each. Paths are relative to lattice/.
foreach(name wilson twisted uniform diagonal)
  halogrid_kernels(lattice actions/kernels/${name}_cpu.c 32 64)
  halogrid_kernels(lattice actions/kernels/${name}_gpu.cu 16 32 64)
endforeach()
halogrid_kernels(lattice actions/kernels/clover_cpu.c 64)
halogrid_kernels(lattice actions/kernels/clover_gpu.cu 64)
