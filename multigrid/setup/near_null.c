#include "multigrid/setup/near_null.h"

#include "multigrid/cycle/cycle.h"
#include "multigrid/setup/basis.h"

#include <math.h>

enum { GCR_STEPS = 4, FILTER_DEGREE = 8, MAX_ROUND = 24, MIN_STEPS = 16 };

/* The typical size of a vector's numbers. It keeps their norm on an aggregate near 1. */
static const double TYPICAL = 0.05;
/* Between normalisations, norms may change by about this factor. */
static const double DRIFT = 8;
/* About the rounding error of 16 bits. */
static const double FAINT = 5e-4;
/* Near the critical mass, norms fall like steps^-1.5. Once they fall faster than the first power,
 * the gap of a heavier quark has taken over, and more steps would find nothing new. Below the
 * second, some modes grow, and would soon be all that is left of every vector. */
static const double GAPPED_EXPONENT = 3, GROWING_EXPONENT = 0.5;

static double usual_norm(hg_field x) {
    return TYPICAL * sqrt((double)hg_volume(x.geometry->grid.global) * x.components / 2);
}

/* Gives each column the norm `norm`. `*change` gets the geometric mean of the old ones over that.
 */
static hg_status normalize(hg_blas *blas, hg_field out, hg_field in, double norm, double *change) {
    double scales[HG_MAX_WIDTH];
    double logarithms = 0;
    int columns = 0;
    HG_TRY(hg_norms2(blas, in, scales));
    for (int column = 0; column < in.width; column++) {
        const double size = sqrt(scales[column]) / norm;
        scales[column] = size > 0 ? 1 / size : 0;
        logarithms += size == 0 ? 0 : log(size);
        columns += size != 0;
    }
    *change = columns ? exp(logarithms / columns) : 0;
    return hg_scale(blas, out, false, scales, in);
}

/* Relaxation can leave exact zeros: on an open boundary, or everywhere for a very heavy quark. */
static hg_status finish(hg_blas *blas, hg_field vectors, hg_field latest, hg_field noise) {
    double change = 0;
    HG_TRY(normalize(blas, vectors, latest, usual_norm(vectors), &change));
    HG_TRY(hg_field_randomize(noise, 0, HG_MAX_LEVELS + 1, FAINT * TYPICAL));
    return hg_combine(&(hg_combination){.out = vectors, .add = true, .terms = &noise, .count = 1});
}

typedef struct {
    hg_level *level;
    hg_field x, other, scratch;
    hg_polynomial filter;
    hg_smoother *gcr; /* takes the filter's place where polynomials are not to be trusted */
} relaxation;

static void swap_fields(relaxation *r) {
    const hg_field latest = r->x;
    r->x = r->other;
    r->other = latest;
}

static hg_status take_steps(relaxation *r, int steps) {
    for (int done = 0; done < steps; done += r->filter.degree) {
        swap_fields(r);
        HG_TRY(r->gcr
                   ? r->gcr->apply(r->gcr, r->x, r->other, (hg_field){0})
                   : hg_relax(r->level->op, &r->filter, r->x, r->other, (hg_field){0}, r->scratch));
    }
    return HG_OK;
}

static hg_status choose_filter(hg_pool *pool, const hg_hierarchy *h, int index, relaxation *r) {
    const hg_spectrum *spectrum = &r->level->spectrum;
    r->filter = h->plan.smooths_by_gcr || (index > 0 && hg_has_outliers(spectrum))
                    ? hg_richardson_polynomial(GCR_STEPS, 1)
                    : hg_fit_polynomial(spectrum, FILTER_DEGREE);
    if (!h->plan.smooths_by_gcr)
        return HG_OK;
    return hg_gcr_smoother(pool, r->level->op, h->blas, GCR_STEPS, r->scratch, &r->gcr);
}

static hg_status relax(hg_pool *pool, hg_hierarchy *h, int index, hg_field vectors, int steps) {
    const double norm = usual_norm(vectors);
    hg_field work[2];
    HG_TRY(hg_field_create_many(pool, vectors, 2, work));
    relaxation r = {.level = &h->level[index], .x = vectors, .other = work[0], .scratch = work[1]};
    HG_TRY(choose_filter(pool, h, index, &r));
    const int degree = r.filter.degree;
    if (hg_only_counts(pool->context))
        steps = 1;
    double change = 1;
    HG_TRY(normalize(h->blas, r.x, r.x, norm, &change));
    for (int round = degree, done = 0; done < steps;) {
        HG_TRY(take_steps(&r, round));
        done += round;
        if (done >= steps)
            break;
        if (h->may_stop)
            HG_TRY(hg_allow_stop(pool->context));
        HG_TRY(normalize(h->blas, r.x, r.x, norm, &change));
        const double exponent = -log(change) * done / round;
        const double gapped = GAPPED_EXPONENT * fmax(1, 2.0 * MIN_STEPS / done);
        if (done >= MIN_STEPS && !(exponent < gapped))
            break;
        if (done >= MIN_STEPS && exponent < GROWING_EXPONENT) {
            swap_fields(&r);
            HG_TRY(hg_orthogonalize_globally(&r.level->aggregates, h->plan.level[index].vectors,
                                             r.x, r.other, norm));
        }
        const double safe = round * log(DRIFT) / fabs(log(change));
        round =
            degree * HG_CEIL_DIV((int)fmax(1, fmin(safe, HG_MIN(steps - done, MAX_ROUND))), degree);
    }
    return finish(h->blas, vectors, r.x, r.scratch);
}

hg_status hg_relax_vectors(hg_hierarchy *h, int index, hg_field vectors, int steps) {
    hg_pool pool = {.context = h->pool.context};
    const hg_status status = relax(&pool, h, index, vectors, steps);
    hg_pool_release(&pool);
    return status;
}

/* GCR takes a few columns at a time, and so needs no more memory than the solves do. */
static hg_status invert_columns(hg_cycle *cycle, hg_field out, hg_field in, int count) {
    hg_gcr *gcr = &cycle->gcr;
    const int width = HG_MIN(count, cycle->plan->inversion_columns);
    /* One step is enough to count the memory, since later ones allocate nothing. */
    const bool only_counts = hg_only_counts(in.geometry->context);
    double norms2[2 * HG_MAX_WIDTH];
    for (int done = 0; done < (only_counts ? 1 : count); done += width) {
        const int first = HG_MIN(done, count - width);
        HG_TRY(hg_field_zero(hg_gcr_residual(gcr)));
        HG_TRY(hg_field_copy_columns(hg_gcr_residual(gcr), 0, in, first, width));
        for (gcr->steps = 0; gcr->steps < (only_counts ? 1 : gcr->capacity);)
            HG_TRY(hg_cycle_step(cycle, norms2));
        HG_TRY(hg_gcr_solution(gcr, gcr->input, false));
        HG_TRY(hg_field_copy_columns(out, first, gcr->input, 0, width));
    }
    return HG_OK;
}

static hg_status orthogonalize(hg_hierarchy *h, int index, hg_field out, hg_field vectors) {
    const double norm = hg_working_norm(vectors);
    double change = 0;
    HG_TRY(normalize(h->blas, vectors, vectors, norm, &change));
    return hg_orthogonalize_globally(&h->level[index].aggregates, h->plan.level[index].vectors, out,
                                     vectors, norm);
}

static hg_status invert(hg_pool *pool, hg_cycle *cycle, hg_hierarchy *h, int index,
                        hg_field vectors) {
    const int count = h->plan.level[index].vectors;
    const hg_field room = hg_field_shape(vectors.geometry, vectors.components,
                                         HG_MIN(count, h->plan.inversion_columns),
                                         vectors.precision == HG_HALF ? HG_SINGLE : HG_DOUBLE);
    hg_cycle_request request = {
        .first = index, .precision = vectors.precision, .steps = h->plan.inversion_steps};
    hg_field sources;
    HG_TRY(hg_field_create(pool, vectors, &sources));
    HG_TRY(hg_field_create(pool, room, &request.room));
    HG_TRY(hg_cycle_create(pool, h, request, cycle));
    double change = 0;
    for (int i = 0; i < h->plan.inversions; i++) {
        HG_TRY(orthogonalize(h, index, sources, vectors));
        HG_TRY(normalize(h->blas, sources, sources, hg_low_working_norm(sources), &change));
        HG_TRY(invert_columns(cycle, vectors, sources, count));
    }
    HG_TRY(orthogonalize(h, index, sources, vectors));
    return finish(h->blas, vectors, sources, sources);
}

hg_status hg_invert_vectors(hg_hierarchy *h, int index, hg_field vectors) {
    hg_pool pool = {.context = h->pool.context};
    hg_cycle cycle = {0};
    const hg_status status = invert(&pool, &cycle, h, index, vectors);
    hg_cycle_destroy(&cycle);
    hg_pool_release(&pool);
    return status;
}
