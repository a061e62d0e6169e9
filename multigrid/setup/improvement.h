/* When to improve a setup. The only sure measure of a cycle is a solve, so the first setup is a
 * short one, and the solves are watched. Their pace is the number of iterations for each decimal
 * digit of the residual. A round of improvement is expected to close most of the gap between that
 * pace and the best one that the levels allow, and is taken if the digits ahead repay it.
 *
 * Costs are counted in iterations, not timed, so that all ranks and all runs decide alike. Nothing
 * here is collective. */
#ifndef HG_MULTIGRID_SETUP_IMPROVEMENT_H
#define HG_MULTIGRID_SETUP_IMPROVEMENT_H

#include <stdbool.h>

enum { HG_MAX_IMPROVEMENTS = 8 };

typedef struct {
    double round_cost; /* in iterations */
    double best_pace;
    double pace_before; /* of the last round, until its gain is known; otherwise 0 */
    int rounds;
    bool takes_single_rounds; /* even where the solve has stalled */
    bool has_backfired; /* several rounds left the solve stalled, or the last made it slower */

    int unsettled; /* coming iterations that say nothing about the pace */
    int samples;
    double iterations, digits; /* sums in which older iterations fade */

    /* Since the last round: idle iterations that followed another, and the digits of all. */
    int idle_iterations;
    double digits_gained;
    bool was_idle, has_searched;
} hg_improvement;

/* For a solver that works on `columns` columns at once. */
hg_improvement hg_improvement_start(int columns);

/* Before a solve or a new cycle, whose first iterations say little about the pace. */
void hg_note_new_solve(hg_improvement *improvement);

/* After an iteration that gained this many digits. */
void hg_note_iteration(hg_improvement *improvement, double digits);

/* The pace of late, or 0 if too few iterations were seen. */
double hg_pace(const hg_improvement *improvement);

/* The number of rounds to take now, which it counts as taken. `digits_ahead` are those that this
 * solve and all later ones still need. */
int hg_rounds_that_pay(hg_improvement *improvement, double digits_ahead);

/* Whether the solves stand still so often that a search for a lone mode would repay its cost. It
 * counts that search as made, and calls for no other until after the next round. */
bool hg_search_pays(hg_improvement *improvement, double digits_ahead);

#endif
