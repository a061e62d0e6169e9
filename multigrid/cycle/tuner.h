/* Chooses by timing how the GPU spreads a coarse hop over threads. */
#ifndef HG_MULTIGRID_CYCLE_TUNER_H
#define HG_MULTIGRID_CYCLE_TUNER_H

#include "multigrid/cycle/coarse.h"

/* Collective. Sets coarse->hop_shape for fields like `out` and `scratch`, which it overwrites.
 * It takes milliseconds, and the choice is cached. On the CPU it does nothing. */
hg_status hg_tune_coarse_hop(hg_coarse *coarse, hg_field out, hg_field scratch);

/* Collective. The slowest rank's time for a hop, with the same two fields. */
hg_status hg_time_coarse_hop(hg_coarse *coarse, hg_field out, hg_field scratch, double *seconds);

#endif
