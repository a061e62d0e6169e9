halogrid_module(comm
  SOURCES channel.c channel_round.c comm.c exchange.c grid.c peer_map.c transport.c
  USES hg_core MPI::MPI_C)
target_sources(hg_comm PRIVATE ucx_absent.c)
