/* The choice of levels, blocks and cycle. It depends only on its arguments: no device, no MPI. */
#ifndef HG_MULTIGRID_PLAN_H
#define HG_MULTIGRID_PLAN_H

#include "comm/grid.h"

enum { HG_MAX_LEVELS = 4, HG_MAX_VECTORS = 64 };

/* What the user fixed. A 0 leaves that choice to the plan. */
typedef struct {
    int levels;
    int block[HG_MAX_LEVELS - 1][4];
    int vectors[HG_MAX_LEVELS - 1];
} hg_multigrid_request;

typedef struct {
    hg_grid grid; /* a grid of one rank, if every rank holds the whole level */
    int components;

    /* Towards the next level; 0 on the coarsest. */
    int block[4], vectors;
    int setup_steps, smoothing_steps;

    /* How a coarse level is solved: by its dense inverse, or by GCR. */
    bool dense;
    int max_steps;
    double tolerance;
} hg_level_plan;

typedef struct {
    int levels;
    hg_level_plan level[HG_MAX_LEVELS];
    hg_precision precision; /* of the preconditioner */
    int restart;            /* of the outer GCR */
    double relaxation;      /* of the fine level's polynomial smoother; 0 for GCR instead */
} hg_multigrid_plan;

/* A request that cannot be met is HG_BAD_INPUT. */
hg_status hg_plan_multigrid(hg_context *context, const hg_grid *grid, bool on_gpu,
                            const hg_multigrid_request *request, hg_multigrid_plan *plan);

/* Shortens a CPU's setup to what this many propagators repay. */
void hg_budget_setup(hg_multigrid_plan *plan, double propagators);

/* Trades speed and memory for robustness, after a stall. */
void hg_make_plan_safe(hg_multigrid_plan *plan);

/* "level0" and so on, for timers. */
const char *hg_level_name(int index);

/* Logs a line per level. */
void hg_log_plan(const hg_context *context, const hg_multigrid_plan *plan);

#endif
