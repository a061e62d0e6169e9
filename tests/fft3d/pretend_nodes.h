#ifndef HG_TESTS_FFT3D_PRETEND_NODES_H
#define HG_TESTS_FFT3D_PRETEND_NODES_H

#include "comm/comm.h"

/* Collective. The ranks of `world`, which MPI now reports as lying on two nodes: even and odd. */
hg_comm hg_begin_two_nodes(const hg_comm *world);
void hg_end_two_nodes(hg_comm *comm);

#endif
