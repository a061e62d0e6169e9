add_subdirectory(multigrid)
