/* The K-cycle: on each level a coarse-grid correction and then smoothing, with GCR around every
 * coarse level's cycle. Every call is collective. */
#ifndef HG_MULTIGRID_CYCLE_H
#define HG_MULTIGRID_CYCLE_H

#include "multigrid/gcr.h"
#include "multigrid/hierarchy.h"

typedef struct {
    const hg_multigrid_plan *plan;
    hg_level *level;
    int index;
    hg_field scratch;
    hg_gcr smoother;

    /* Coarse levels only. */
    hg_field source[2], solution[2];
    hg_gcr solver;
} hg_cycle_level;

typedef struct {
    hg_cycle_level level[HG_MAX_LEVELS];
} hg_cycle;

/* `scratch` is a fine field of the block's width, of at least the plan's precision. The cycle must
 * not move. */
hg_status hg_cycle_create(hg_pool *pool, hg_hierarchy *hierarchy, hg_blas *blas, hg_field scratch,
                          hg_cycle *cycle);

/* For the fine level's reduced system. Inputs should have the norm HG_WORKING_NORM. */
hg_preconditioner hg_cycle_preconditioner(hg_cycle *cycle);

#endif
