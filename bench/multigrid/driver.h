/* What the multigrid benchmarks share: MPI, the device, and a quenched field at beta = 6. */
#ifndef HG_BENCH_MULTIGRID_DRIVER_H
#define HG_BENCH_MULTIGRID_DRIVER_H

#include "lattice/wilson.h"

typedef struct {
    hg_context *context;
    const hg_comm *comm;
    hg_pool pool;
    hg_grid grid;
    hg_geometry geometry;
    hg_wilson wilson; /* csw = 1.769 and kappa = 0.1348, antiperiodic in time */
    int seed;
    int argc; /* the arguments after the driver's own */
    char **argv;
} bench;

/* The whole of main: `program XxYxZxT SWEEPS SEED [arguments]...` */
int bench_main(int argc, char **argv, hg_status (*run)(bench *));

#endif
