add_library(hg_exchange_check STATIC choice.c collective_check.c exchange_check.c)
target_link_libraries(hg_exchange_check PUBLIC hg_test_support)

halogrid_test(exchange SOURCES test_exchange.c USES hg_exchange_check RANKS 1 2 3)
halogrid_test(transport_tables SOURCES test_transport_tables.c ../fft3d/pretend_nodes.c
  USES hg_exchange_check hg_fft_test_support RANKS 1 3)
halogrid_test(placement SOURCES test_placement.c pretend_library.c CPU_ONLY)

halogrid_test(delayed_ranks SOURCES test_delayed_ranks.c
  USES hg_exchange_check hg_test_lattice hg_multigrid RANKS 2 4)
foreach(function hg_exchange_run hg_sum_on_device hg_gather_on_device hg_graph_launch)
  target_link_options(test_delayed_ranks PRIVATE LINKER:--wrap=${function})
endforeach()

if(HALOGRID_WITH_CUDA)
  halogrid_test(host_waits SOURCES test_host_waits.c
    USES hg_exchange_check hg_test_lattice hg_multigrid GPU_ONLY)
  foreach(function cudaStreamSynchronize cudaEventSynchronize cudaMemcpyAsync cudaFree
                   hg_copy_and_wait hg_channel_receive hg_cycle_queue_step)
    target_link_options(test_host_waits PRIVATE LINKER:--wrap=${function})
  endforeach()
endif()
