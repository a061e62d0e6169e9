/* The choice of levels, blocks and cycle. It depends only on its arguments: no device, no MPI. */
#ifndef HG_MULTIGRID_PLAN_H
#define HG_MULTIGRID_PLAN_H

#include "comm/grid.h"

enum { HG_MAX_LEVELS = 4, HG_MAX_VECTORS = 64 };

/* The largest level that every rank may hold whole. */
enum { HG_MAX_GATHERED_SITES = 8192 };

/* What the user fixed. A 0 leaves that choice to the plan. */
typedef struct {
    int levels;
    int block[HG_MAX_LEVELS - 1][4];
    int vectors[HG_MAX_LEVELS - 1];
} hg_multigrid_request;

typedef struct {
    hg_grid grid; /* a grid of one rank, if every rank holds the whole level */
    int components;

    /* Towards the next level; 0 on the coarsest. Along an axis where the aggregates' extents differ
     * by one, the block is 0. */
    int block[4], vectors;
    int setup_steps, smoothing_steps;
    int rounds; /* of inverse iteration, whenever the level is set up from the start */

    /* How a coarse level is solved: by its dense inverse, or by GCR. */
    bool dense;
    int max_steps;
    double tolerance;
} hg_level_plan;

typedef struct {
    int levels;
    hg_level_plan level[HG_MAX_LEVELS];
    hg_precision precision; /* of the preconditioner */
    bool narrows_links;     /* of coarse levels, to 8 bits */
    bool smooths_by_gcr;    /* and not by a polynomial */
    double relaxation;      /* if not 0, the weight of Richardson steps in place of a fitted one */
    bool is_requested;      /* the user fixed some of it */
    /* The fine smoother starts from these multiples of the coarse correction and the residual. */
    double start_weights[2];

    /* The outer GCR. */
    hg_precision outer_precision;
    int restart;
    bool keeps_correction; /* over a restart */

    /* A round of inverse iteration takes this many solves, each of so many steps, on so many
     * vectors at a time. */
    int inversions, inversion_steps, inversion_columns;
} hg_multigrid_plan;

/* A request that cannot be met is HG_BAD_INPUT. */
hg_status hg_plan_multigrid(hg_context *context, const hg_grid *grid, bool on_gpu,
                            const hg_multigrid_request *request, hg_multigrid_plan *plan);

/* Turns a rank's part of a level into the whole level. */
void hg_hold_whole(hg_grid *grid);

/* For a field on which the outer GCR needs single precision. It takes a little more memory. */
void hg_widen_plan(hg_multigrid_plan *plan);

/* For a rough field or a very light quark. With `may_grow` it takes much more memory, though less
 * than a safe plan. */
void hg_harden_plan(hg_multigrid_plan *plan, bool may_grow);

/* Lets the rounds of improvement do with less memory. */
void hg_shrink_rounds(hg_multigrid_plan *plan);

/* For a quark too near an eigenvalue for a cycle in 16 bits. Without `may_grow`, short restarts
 * make up for most of the memory that single precision takes. */
void hg_widen_cycle(hg_multigrid_plan *plan, bool may_grow);

/* Trades speed and memory for robustness, after a stall. */
void hg_make_plan_safe(hg_multigrid_plan *plan);

/* "level0" and so on, for timers. */
const char *hg_level_name(int index);

/* The mean extents of the aggregates, four for each coarsening, such as "3.5 3.5 3.5 4 2 2 2 2". */
void hg_describe_blocks(const hg_multigrid_plan *plan, char *text, size_t bytes);

/* Logs a line per level. */
void hg_log_plan(const hg_context *context, const hg_multigrid_plan *plan);

#endif
