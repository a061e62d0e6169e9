/* Flexible GCR on a reduced system, for every column of a block at once. Every call is collective.
 *
 * The images w = S z are never orthogonalised: a Cholesky factor of their Gram matrix stands in for
 * that. A step then takes one pass for its inner products and one for the residual, and its
 * scalars stay on the device. */
#ifndef HG_MULTIGRID_KRYLOV_GCR_H
#define HG_MULTIGRID_KRYLOV_GCR_H

#include "lattice/actions/operator.h"
#include "lattice/fields/blas.h"
#include "multigrid/kernels/gcr.h"

/* z = an approximation to S^-1 r. It may overwrite r. */
typedef struct {
    hg_status (*apply)(void *self, hg_field z, hg_field r);
    void *self;
    hg_precision precision; /* of z and r */
} hg_preconditioner;

/* Changes a field of `residual_and_images` in place, before GCR uses it. */
typedef struct {
    hg_status (*apply)(void *self, hg_field field, int index);
    void *self;
} hg_projector;

typedef struct {
    hg_operator *op;
    hg_blas *blas;
    hg_preconditioner preconditioner; /* optional */
    hg_projector projector;           /* optional; the caller sets it */
    int capacity, steps;
    /* The residual, which the caller fills and sets `steps` to 0 to start; then the images. */
    hg_field residual_and_images[1 + HG_GCR_MAX_STEPS];
    hg_field directions[HG_GCR_MAX_STEPS];
    hg_field input, scratch;
    hg_gcr_args scalars;
} hg_gcr;

/* `scratch` gives the shape and precision of the residual; others may use it between steps, and so
 * may the preconditioner. `preconditioner` may be NULL. */
hg_status hg_gcr_create(hg_pool *pool, hg_operator *op, hg_blas *blas, hg_field scratch,
                        const hg_preconditioner *preconditioner, int capacity, hg_gcr *gcr);

static inline hg_field hg_gcr_residual(const hg_gcr *gcr) {
    return gcr->residual_and_images[0];
}

/* Adds a direction, of at most `capacity`. */
hg_status hg_gcr_step(hg_gcr *gcr);

/* x = the best sum of the directions, or x += it. */
hg_status hg_gcr_solution(const hg_gcr *gcr, hg_field x, bool add);

/* Brings the residual up to date, and forgets the directions; the caller has added their sum to its
 * solution. That sum is rich in the modes that converge slowly. With `keep_correction` it is kept,
 * and the first step may be hg_gcr_step_along_kept (Baker, Jessup and Manteuffel, 2005), unless
 * there is a projector. */
hg_status hg_gcr_restart(hg_gcr *gcr, bool keep_correction);
hg_status hg_gcr_step_along_kept(hg_gcr *gcr);

/* Waits for each column's squared residual norm: `norms2` gets the first ones, then the latest. */
hg_status hg_gcr_norms2(const hg_gcr *gcr, double *norms2);

/* Solves S x = residual, or with `add` improves x. It takes `steps` steps, restarting when full,
 * or fewer if a `tolerance` above 0 is met on all columns. */
hg_status hg_gcr_solve(hg_gcr *gcr, hg_field x, bool add, double tolerance, int steps);

#endif
