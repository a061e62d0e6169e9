halogrid_module(comm
  SOURCES comm.c exchange.c grid.c
  USES hg_core MPI::MPI_C)
