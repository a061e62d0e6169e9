add_subdirectory(multigrid)
add_subdirectory(fft3d)
add_subdirectory(search)
add_subdirectory(batched)
