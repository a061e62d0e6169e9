/* Multigrid as a method; private to multigrid.c, which keeps its setup fit for the work, outer.c,
 * which iterates, and deflation.c. Calls are collective unless they say otherwise. */
#ifndef HG_MULTIGRID_MULTIGRID_H
#define HG_MULTIGRID_MULTIGRID_H

#include "multigrid/cycle/cycle.h"
#include "multigrid/method.h"
#include "multigrid/setup/improvement.h"
#include "multigrid/setup/lone_mode.h"

typedef struct {
    hg_method base;
    hg_solver *solver;
    hg_pool own;
    hg_hierarchy hierarchy;
    bool is_safe;
    bool is_hopeless; /* the quark lies so far past the critical mass that CG is quicker */
    bool is_set_up;   /* not after a setup that failed */
    hg_improvement improvement;
    hg_lone_mode lone_mode;
    hg_complex mode_shares[1 + HG_GCR_MAX_STEPS][HG_MAX_WIDTH]; /* of GCR's residual and images */
    /* On these links: some quark had a lone mode; deflating it did not end the stall. */
    bool had_lone_mode, deflation_failed;
    int solves, solves_of_quark; /* that have begun: in all, and since the action last changed */

    hg_pool pool; /* for the cycle, which gives way while the setup changes */
    hg_cycle cycle;
    bool has_kept_correction;
    double last_gain; /* the digits of the last step; infinite before the first of a solve */
    /* Norms of the residual before the last call, and as that call left it. */
    double starts2[HG_MAX_WIDTH], estimates2[HG_MAX_WIDTH];
} hg_multigrid;

/* Rounds that would repay their cost, and the pace that calls for them. */
typedef struct {
    int rounds;
    double pace;
    bool search; /* for a lone mode, in place of rounds */
} hg_due_rounds;

/* Reduces the residual for as long as its own can be trusted, or until rounds are due. */
hg_status hg_multigrid_iterate(hg_multigrid *m, hg_progress *progress, hg_due_rounds *due);

/* Not collective. Whether a search for a lone mode has the memory, and may still help. */
bool hg_may_deflate(const hg_multigrid *m);

/* These need the cycle to be released. The first has worked if `lone_mode` is found. The second
 * accepts a method that does not deflate. */
hg_status hg_start_deflating(hg_multigrid *m);
hg_status hg_stop_deflating(hg_multigrid *m);

/* Not collective. It does nothing unless a mode is found. */
hg_projector hg_deflating_projector(hg_multigrid *m);

/* Not collective. Adds to progress->x what the projector took out of GCR. `solution` has the
 * factors of GCR's directions, and its residual is `scales` times that of x. */
hg_status hg_add_lone_mode(hg_multigrid *m, const hg_progress *progress, const hg_complex *solution,
                           const double *scales);

#endif
