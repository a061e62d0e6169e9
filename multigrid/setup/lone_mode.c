#include "multigrid/setup/lone_mode.h"

#include "lattice/fields/complex.h"
#include "multigrid/cycle/cycle.h"

#include <math.h>

/* Above the first, the cycle copes with an eigenvalue by itself. Before the search, a lone one may
 * seem as large as the second. Measured on quenched fields with beta of 5.7 and 6.0. */
static const double LARGEST_EIGENVALUE = 5e-5, LARGEST_ESTIMATE = 3e-3;
/* About what rounding to 16 bits does to an eigenvalue. More would spoil the next mode too. */
static const double TWIST = 1.2e-4;
/* The projection makes a residual longer by up to the inverse of the cosine. For a true mode that
 * is about its chirality, and 0 if its eigenvalue is not real. */
static const double LEAST_COSINE = 0.01;
/* Each projection leaves as much of the mode as the eigenvalue is wrong by. */
static const double SETTLED = 0.1;
enum { MOST_PASSES = 6, STEPS = 4 };

typedef struct {
    hg_pool pool;
    hg_hierarchy *hierarchy;
    const hg_action *action;
    hg_field right, image, left, scratch; /* one column each, in double precision */
    hg_cycle cycle;
    hg_complex product;
    double eigenvalue; /* the size of the Rayleigh quotient */
    double cosine;     /* of the angle between `left` and `image` */
} search;

static hg_status start_from_first_vector(search *s) {
    const hg_level *fine = &s->hierarchy->level[0];
    const hg_field shape = hg_field_shape(fine->op->geometry, fine->op->components, 1, HG_DOUBLE);
    hg_field fields[4];
    hg_field vectors;
    HG_TRY(hg_field_create_many(&s->pool, shape, HG_COUNT_OF(fields), fields));
    HG_TRY(hg_field_create(&s->pool, fine->basis, &vectors));
    s->right = fields[0];
    s->image = fields[1];
    s->left = fields[2];
    s->scratch = fields[3];
    const hg_field narrow = hg_field_within(s->scratch, vectors.precision, 0);
    HG_TRY(hg_recall_vectors(fine, vectors));
    HG_TRY(hg_field_copy_columns(narrow, 0, vectors, 0, narrow.width));
    return hg_field_copy(s->right, narrow);
}

/* Brings all that follows from `right` up to date, after rounding it as it will be kept. */
static hg_status measure(search *s) {
    hg_operator *op = s->hierarchy->level[0].op;
    const hg_field single = hg_field_within(s->scratch, HG_SINGLE, 0);
    const ptrdiff_t width = s->right.width;
    hg_complex with_image[3 * HG_MAX_WIDTH];
    hg_complex with_right[2 * HG_MAX_WIDTH];
    HG_TRY(hg_field_copy(single, s->right));
    HG_TRY(hg_field_copy(s->right, single));
    HG_TRY(hg_reduced_apply(op, s->image, s->right, s->scratch));
    HG_TRY(op->diagonal(op, s->left, s->right, false));
    HG_TRY(hg_action_reflect(s->action, (hg_field[]){s->left, s->scratch}));
    HG_TRY(hg_dots_to_host(s->hierarchy->blas, (hg_field[]){s->left, s->image}, 2, s->image,
                           with_image));
    HG_TRY(hg_dots_to_host(s->hierarchy->blas, &s->left, 1, s->right, with_right));
    s->product = with_image[0];
    s->eigenvalue = sqrt(hg_cnorm2(s->product) / hg_cnorm2(with_right[0]));
    s->cosine = sqrt(hg_cnorm2(s->product) / (with_image[width].re * with_image[2 * width].re));
    return HG_OK;
}

/* A few iterations on S v = 0 remove all but what the twisted cycle leaves alone. */
static hg_status relax(search *s) {
    hg_blas *blas = s->hierarchy->blas;
    hg_gcr *gcr = &s->cycle.gcr;
    double norms2[2 * HG_MAX_WIDTH];
    double scales[HG_MAX_WIDTH] = {0};
    HG_TRY(hg_norms2(blas, s->image, norms2));
    scales[0] = hg_low_working_norm(s->image) / sqrt(norms2[0]);
    HG_TRY(hg_scale(blas, hg_gcr_residual(gcr), false, scales, s->image));
    for (gcr->steps = 0; gcr->steps < STEPS;)
        HG_TRY(hg_cycle_step(&s->cycle, norms2));
    HG_TRY(hg_gcr_solution(gcr, s->image, false));
    scales[0] = -1 / scales[0];
    HG_TRY(hg_scale(blas, s->right, true, scales, s->image));
    return measure(s);
}

static hg_status spread(const search *s, hg_field to, hg_field from) {
    const hg_field single = hg_field_within(s->scratch, HG_SINGLE, 0);
    HG_TRY(hg_field_copy(single, from));
    for (int column = 0; column < to.width; column++)
        HG_TRY(hg_field_copy_columns(to, column, single, 0, 1));
    return HG_OK;
}

static hg_status keep(const search *s, hg_field shape, hg_lone_mode *mode) {
    hg_field fields[3];
    HG_TRY(hg_field_create_many(&mode->pool, hg_with_precision(shape, HG_SINGLE),
                                HG_COUNT_OF(fields), fields));
    mode->right = fields[0];
    mode->image = fields[1];
    mode->left = fields[2];
    mode->product = s->product;
    mode->eigenvalue = s->eigenvalue;
    HG_TRY(spread(s, mode->right, s->right));
    HG_TRY(spread(s, mode->image, s->image));
    HG_TRY(spread(s, mode->left, s->left));
    mode->is_found = true;
    return HG_OK;
}

static bool is_below(const search *s, double eigenvalue) {
    return s->eigenvalue < eigenvalue || hg_only_counts(s->pool.context);
}

static hg_status find(search *s, hg_field shape, hg_lone_mode *mode) {
    hg_hierarchy *h = s->hierarchy;
    HG_TRY(start_from_first_vector(s));
    HG_TRY(measure(s));
    if (!is_below(s, LARGEST_ESTIMATE))
        return HG_OK;
    HG_TRY(hg_hierarchy_twist(h, copysign(TWIST, h->twisted_mass)));
    const hg_cycle_request request = {
        .room = s->scratch, .precision = HG_SINGLE, .steps = STEPS, .uses_graphs = true};
    HG_TRY(hg_cycle_create(&s->pool, h, request, &s->cycle));
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        const double before = s->eigenvalue;
        HG_TRY(relax(s));
        /* A mixture of two modes may keep its quotient through one pass by chance. */
        const bool has_settled = pass > 0 && fabs(s->eigenvalue - before) < SETTLED * before;
        if ((has_settled && s->cosine > LEAST_COSINE) || !is_below(s, LARGEST_ESTIMATE))
            break;
    }
    return is_below(s, LARGEST_EIGENVALUE) && s->cosine > LEAST_COSINE ? keep(s, shape, mode)
                                                                       : HG_OK;
}

hg_status hg_find_lone_mode(hg_hierarchy *hierarchy, const hg_action *action, hg_field shape,
                            hg_lone_mode *mode) {
    *mode = (hg_lone_mode){.pool = {.context = hierarchy->pool.context}};
    search s = {.pool = mode->pool, .hierarchy = hierarchy, .action = action};
    const hg_status status = find(&s, shape, mode);
    hg_cycle_destroy(&s.cycle);
    hg_pool_release(&s.pool);
    return status == HG_OK && !mode->is_found ? hg_hierarchy_twist(hierarchy, 0) : status;
}

void hg_lone_mode_release(hg_lone_mode *mode) {
    mode->is_found = false;
    hg_pool_release(&mode->pool);
}
