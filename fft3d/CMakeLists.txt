pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET GLOBAL fftw3 fftw3f)

halogrid_module(fft3d
  SOURCES block.c columns.c copy.c execute.c free_space.c green.c lines.c local_fftw.c padded.c
          plan.c plan_exchange.c plan_program.c poisson.c power_spectrum.c problem.c radices.c route.c
          timing.c tuner.c walls.c kernels/rows_cpu.c
  CUDA_SOURCES copy_gpu.cu hermitian_gpu.cu local_cufft.c kernels/power_of_two_gpu.cu
               kernels/rows_gpu.cu
  USES hg_comm PkgConfig::FFTW)
foreach(source mixed_radix_cpu.c mixed_radix_gpu.cu padded_cpu.c padded_gpu.cu stockham_cpu.c
               stockham_gpu.cu)
  halogrid_kernels(fft3d kernels/${source} 32 64)
endforeach()
if(HALOGRID_WITH_CUDA)
  target_link_libraries(hg_fft3d PUBLIC CUDA::cufft)
endif()
