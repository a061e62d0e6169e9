/* Finds by trial which coarse levels every rank should hold whole. A whole level repeats all of the
 * work on each rank, and a split one pays for a halo in each hop. */
#ifndef HG_MULTIGRID_GATHERING_H
#define HG_MULTIGRID_GATHERING_H

#include "comm/comm.h"
#include "multigrid/plan.h"

/* Collective. From the coarsest split level upwards, times a hop with `columns` columns both ways,
 * and makes the level whole for as long as that is quicker. The aggregates stay as they are. A
 * context that only counts takes every level that is small enough. */
hg_status hg_gather_by_measurement(const hg_comm *comm, int columns, hg_multigrid_plan *plan);

#endif
