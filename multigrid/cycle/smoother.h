/* What the cycle asks of a smoother, and the two kinds. Every call is collective. */
#ifndef HG_MULTIGRID_CYCLE_SMOOTHER_H
#define HG_MULTIGRID_CYCLE_SMOOTHER_H

#include "multigrid/cycle/polynomial.h"

typedef struct hg_smoother hg_smoother;
struct hg_smoother {
    /* x = a better solution of S x = rhs than `start`, which it leaves as it is. It may overwrite
     * `rhs`. */
    hg_status (*apply)(hg_smoother *self, hg_field x, hg_field start, hg_field rhs);
};

/* `pool` owns the smoother. `scratch` is a field like x, which others may use in between. */

/* Needs no reductions. */
hg_status hg_polynomial_smoother(hg_pool *pool, hg_operator *op, hg_polynomial polynomial,
                                 hg_field scratch, hg_smoother **smoother);

/* Slower, but it never lets the residual grow, whatever the spectrum. */
hg_status hg_gcr_smoother(hg_pool *pool, hg_operator *op, hg_blas *blas, int steps,
                          hg_field scratch, hg_smoother **smoother);

#endif
