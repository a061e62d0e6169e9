/* The check of a solution on each time slice. A heavy quark's far slices lie many orders of
 * magnitude below the global residual, which therefore says nothing about them. A slice is good if
 *
 *     |b - D x| <= tolerance * (the action's scale) * |x|    on it.
 *
 * The solver drops the residual on the good slices, where it is rounding noise far above the bad
 * slices' own, solves for the rest, and repeats. Fields are in double precision. */
#ifndef HG_MULTIGRID_SLICES_H
#define HG_MULTIGRID_SLICES_H

#include "lattice/actions/action.h"

typedef struct {
    hg_geometry *geometry;
    int width, parts;
    int *codes;                            /* device; see multigrid/kernels/slices.h */
    double *partial, *sums;                /* device */
    double *residual2, *solution2, *masks; /* host, [global t][column] */
} hg_slices;

/* Collective. */
hg_status hg_slices_create(hg_pool *pool, hg_field shape, hg_slices *slices);

/* Not collective. A field of parity 0 starts the sums of squared norms, and one of parity 1 adds to
 * them. */
hg_status hg_slices_add(hg_slices *slices, hg_field field);

/* Collective. Copies the sums over all ranks to `norms2`, which is `residual2` or `solution2`. */
hg_status hg_slices_collect(hg_slices *slices, double *norms2);

/* Not collective. Sets a column's masks, 1 on its bad slices and 0 elsewhere. Returns the squared
 * norm of the residual on them; `*goal2` gets the least of their bounds, squared. */
double hg_slices_judge(hg_slices *slices, const hg_action_parameters *action, int column,
                       double tolerance, double *goal2);

/* Not collective. Multiplies a field by the masks. */
hg_status hg_slices_mask(hg_slices *slices, hg_field field);

/* Not collective. Sets the first and the last slice of both parities to 0, and overwrites the
 * masks. Between open boundaries, a coarse level's correction leaves rounding errors there. */
hg_status hg_slices_clear_ends(hg_slices *slices, const hg_field field[2]);

#endif
