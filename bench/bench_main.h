/* The start and end of a benchmark that uses MPI. */
#ifndef HG_BENCH_BENCH_MAIN_H
#define HG_BENCH_BENCH_MAIN_H

#include "comm/comm.h"

/* Collective; the whole of main. Rank 0 has the log. A failure of `run` aborts the job, since it
 * may be one rank's alone. */
int hg_bench_main(int argc, char **argv, hg_status (*run)(hg_comm *world, int argc, char **argv));

/* Collective. Binds the device that `name` is, "cpu" or "gpu"; else fails with `usage`. Accepts
 * NULL. */
hg_status hg_bench_bind(hg_comm *world, const char *name, const char *usage);

#endif
