halogrid_module(bench SOURCES bench_main.c USES hg_comm)

add_subdirectory(multigrid)
add_subdirectory(fft3d)
add_subdirectory(search)
add_subdirectory(batched)
