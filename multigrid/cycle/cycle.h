/* The K-cycle (Notay and Vassilevski, 2008). On each level it approximates S^-1 r by a correction
 * from the next level, P D_c^-1 P^+ (A r, 0), and then smooths. A coarse level is solved by GCR
 * around its own cycle, and the coarsest directly. Every call is collective.
 *
 * On a GPU, coarse levels never wait for the host to test a tolerance. They take the number of
 * steps that the application before needed, and so can run as one graph. */
#ifndef HG_MULTIGRID_CYCLE_CYCLE_H
#define HG_MULTIGRID_CYCLE_CYCLE_H

#include "multigrid/cycle/smoother.h"
#include "multigrid/krylov/gcr.h"
#include "multigrid/setup/hierarchy.h"

typedef struct {
    hg_graph graph;
    hg_work_recording *work;
} hg_cycle_graph;

typedef struct {
    struct hg_cycle *cycle;
    hg_level *level;
    int index;
    hg_field scratch, start;
    hg_field left_basis; /* optional: A^+ P, which restricts r without a pass for A r */
    hg_smoother *smoother;

    /* Below the first level only, whose solver is the cycle's `gcr`. */
    hg_field source[2], solution[2];
    void *gather_room;
    hg_gcr solver;
    int fixed_steps;  /* 0 where the tolerance is tested at each step */
    int spare_streak; /* applications in a row that needed fewer steps */
} hg_cycle_level;

/* A step that is queued, and whose norms the host has not seen yet. */
typedef struct {
    int fixed_steps[HG_MAX_LEVELS];
    double *norms2; /* pinned, where the cycle can run ahead */
    hg_event copied;
} hg_queued_step;

typedef struct hg_cycle {
    hg_pool *pool;
    const hg_multigrid_plan *plan;
    int first;
    hg_gcr gcr; /* on the first level's reduced system, with the cycle as its preconditioner */
    hg_cycle_level level[HG_MAX_LEVELS];
    double *norms2; /* device: those of each level's GCR, side by side */
    bool has_run;

    bool can_run_ahead;
    hg_queued_step steps[2]; /* taken in turns */
    unsigned queued, awaited;

    int graph_level;        /* the finest level within the graphs, or HG_MAX_LEVELS */
    hg_field input, output; /* of a graph that holds the first level too */
    hg_cycle_graph graphs[(HG_GCR_MAX_STEPS + 1) * (HG_GCR_MAX_STEPS + 1)]; /* by fixed steps */
} hg_cycle;

/* The norm with which fields should enter a cycle. In 16 bits their typical number keeps its
 * precision, and a solution has room to be 10,000 times larger. Not collective. */
double hg_working_norm(hg_field field);

/* The solution for a lone low mode is large on a few coarse sites, and may overflow 16 bits at the
 * working norm. This one takes a typical number to the least normal one. Not collective. */
double hg_low_working_norm(hg_field field);

typedef struct {
    int first; /* level */
    /* Of that level, in a higher precision than the plan's. Others may use it between steps. */
    hg_field room;
    hg_precision precision; /* of GCR's residual: the plan's, or up to that of `room` */
    int steps;              /* GCR's capacity */
    bool uses_graphs;       /* they pay where there are many steps */
    bool keeps_left_basis;  /* on the fine level, which must be the first */
} hg_cycle_request;

/* The cycle and `pool` must not move, and the hierarchy must not change while the cycle lives. */
hg_status hg_cycle_create(hg_pool *pool, hg_hierarchy *hierarchy, hg_cycle_request request,
                          hg_cycle *cycle);

/* Frees what the pool does not own. Accepts a zeroed cycle. */
void hg_cycle_destroy(hg_cycle *cycle);

/* One step of `gcr`, and the only wait for the device that it needs, unless its projector waits.
 * Gives the norms of hg_gcr_norms2, and adapts the coarse levels' steps. */
hg_status hg_cycle_step(hg_cycle *cycle, double *norms2);

/* Its two halves. Where `can_run_ahead` holds, a second step may be queued before the first is
 * awaited, so that the GPU never waits for the host. Steps are awaited in order, and before any
 * other cycle of the context takes one. */
hg_status hg_cycle_queue_step(hg_cycle *cycle);
hg_status hg_cycle_await_step(hg_cycle *cycle, double *norms2);

#endif
