add_library(hg_fft_test_support STATIC queued.c reference.c)
target_link_libraries(hg_fft_test_support PUBLIC hg_test_support hg_fft3d)

halogrid_test(fft3d SOURCES test_fft3d.c USES hg_fft_test_support RANKS 7)
halogrid_test(columns SOURCES test_columns.c USES hg_fft3d RANKS 1)
halogrid_test(lines SOURCES test_lines.c USES hg_fft3d RANKS 1 2)
halogrid_test(poisson SOURCES test_poisson.c USES hg_fft3d RANKS 1 4)
halogrid_test(fft_tuner SOURCES test_tuner.c USES hg_fft_test_support RANKS 4)
target_link_options(test_fft_tuner PRIVATE LINKER:--wrap=hg_fft3d_time)
halogrid_test(transports SOURCES test_transports.c pretend_nodes.c
  USES hg_fft_test_support hg_exchange_check RANKS 7)
if(TARGET PkgConfig::UCX)
  target_compile_definitions(test_transports PRIVATE HG_HAS_UCX)
  # This release's check of routes rejects every peer on the loopback device.
  if(NOT UCX_VERSION VERSION_EQUAL 1.20.0)
    target_compile_definitions(test_transports PRIVATE HG_UCX_HAS_LOOPBACK)
  endif()
endif()
halogrid_test(ipc_on_cpu SOURCES test_ipc_on_cpu.c pretend_nodes.c
  USES hg_fft_test_support hg_exchange_check RANKS 5 CPU_ONLY)
halogrid_test(ipc_fallback SOURCES test_ipc_fallback.c ../comm/pretend_library.c
  USES hg_fft_test_support hg_exchange_check RANKS 3 GPU_ONLY)
target_link_options(test_ipc_fallback PRIVATE LINKER:--wrap=hg_peer_memory_map)
