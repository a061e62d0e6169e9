#include "multigrid/cycle/smoother.h"

#include "multigrid/krylov/gcr.h"

enum { GCR_RESTART = 4 };

typedef struct {
    hg_smoother base;
    hg_operator *op;
    hg_polynomial polynomial;
    hg_field scratch;
} polynomial_smoother;

static hg_status smooth_by_polynomial(hg_smoother *self, hg_field x, hg_field start, hg_field rhs) {
    const polynomial_smoother *s = (polynomial_smoother *)self;
    return hg_smooth(s->op, &s->polynomial, x, start, rhs, s->scratch);
}

hg_status hg_polynomial_smoother(hg_pool *pool, hg_operator *op, hg_polynomial polynomial,
                                 hg_field scratch, hg_smoother **smoother) {
    polynomial_smoother *s = NULL;
    HG_TRY(hg_agree(op->geometry->comm, HG_ALLOCATE(pool, HG_HOST, s, 1)));
    *s = (polynomial_smoother){{smooth_by_polynomial}, op, polynomial, scratch};
    *smoother = &s->base;
    return HG_OK;
}

typedef struct {
    hg_smoother base;
    hg_gcr gcr;
    int steps;
} gcr_smoother;

static hg_status smooth_by_gcr(hg_smoother *self, hg_field x, hg_field start, hg_field rhs) {
    gcr_smoother *s = (gcr_smoother *)self;
    HG_TRY(hg_field_copy(x, start));
    HG_TRY(hg_reduced_residual(s->gcr.op, hg_gcr_residual(&s->gcr), rhs, x, s->gcr.scratch));
    return hg_gcr_solve(&s->gcr, x, true, 0, s->steps);
}

hg_status hg_gcr_smoother(hg_pool *pool, hg_operator *op, hg_blas *blas, int steps,
                          hg_field scratch, hg_smoother **smoother) {
    gcr_smoother *s = NULL;
    HG_TRY(hg_agree(op->geometry->comm, HG_ALLOCATE(pool, HG_HOST, s, 1)));
    *s = (gcr_smoother){.base = {smooth_by_gcr}, .steps = steps};
    *smoother = &s->base;
    return hg_gcr_create(pool, op, blas, scratch, NULL, HG_MIN(steps, GCR_RESTART), &s->gcr);
}
