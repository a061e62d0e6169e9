#include "multigrid/setup/hierarchy.h"

#include "core/timers.h"
#include "multigrid/cycle/dense.h"
#include "multigrid/setup/basis.h"
#include "multigrid/setup/galerkin.h"

/* A twisted mass crowds the low spectrum, which slows GCR on the coarsest level unless the twist
 * is made heavier there (Alexandrou et al., 2016). A direct solve does not mind. */
static const double COARSEST_TWIST_FACTOR = 6;

static hg_status create_next_level(hg_hierarchy *h, int index) {
    hg_level *level = &h->level[index];
    hg_level *next = level + 1;
    const hg_level_plan *plan = &h->plan.level[index + 1];
    const int vectors = h->plan.level[index].vectors;
    const hg_precision precision = h->plan.precision;
    hg_geometry *fine = level->op->geometry;
    next->op = &next->coarse.base;
    HG_TRY(hg_geometry_create(fine->comm, &plan->grid, &next->geometry));
    next->geometry.level = index + 1;
    HG_TRY(hg_aggregates_create(&h->pool, fine, &next->geometry, &level->aggregates));
    HG_TRY(hg_coarse_create(&h->pool, &next->geometry, plan->components, precision, &next->coarse));
    HG_TRY(hg_field_create(
        &h->pool, hg_field_shape(fine, level->op->components, vectors, precision), &level->basis));
    HG_TRY(hg_field_create_pair(
        &h->pool, hg_field_shape(&next->geometry, plan->components, vectors, precision),
        level->coordinates));
    if (!plan->dense)
        return h->plan.narrows_links ? hg_coarse_narrow(&h->pool, &next->coarse) : HG_OK;
    return hg_agree(fine->comm, hg_pool_allocate(&h->pool, HG_DEVICE, hg_dense_bytes(&next->coarse),
                                                 1, &next->dense_inverse));
}

hg_status hg_hierarchy_create(hg_operator *fine, const hg_multigrid_plan *plan, hg_blas *blas,
                              uint64_t seed, hg_hierarchy *hierarchy) {
    *hierarchy = (hg_hierarchy){.pool = {.context = fine->geometry->context},
                                .plan = *plan,
                                .blas = blas,
                                .seed = seed,
                                .level = {{.op = fine}}};
    for (int index = 0; index < plan->levels - 1; index++)
        HG_TRY(create_next_level(hierarchy, index));
    return HG_OK;
}

void hg_hierarchy_destroy(hg_hierarchy *hierarchy) {
    for (int index = 1; index < HG_MAX_LEVELS; index++)
        hg_geometry_destroy(&hierarchy->level[index].geometry);
    hg_pool_release(&hierarchy->pool);
}

/* The fine level's product is the large one, and goes to the tensor cores in 16 bits. Its rounding
 * errors average out over an aggregate. Coarse operators keep H in single precision only. */
static hg_status multiply_out(hg_pool *pool, hg_level *level, int index, const hg_field basis[2],
                              const hg_field scratch[2]) {
    if (index == 0 || basis[0].precision == HG_SINGLE)
        return hg_galerkin(level->op, &level->aggregates, basis, scratch, &level[1].coarse);
    hg_field wide[4];
    HG_TRY(hg_field_create_many(pool, hg_with_precision(basis[0], HG_SINGLE), 4, wide));
    wide[1].parity = 1;
    for (int parity = 0; parity < level->op->geometry->parities; parity++)
        HG_TRY(hg_field_copy(wide[parity], basis[parity]));
    return hg_galerkin(level->op, &level->aggregates, wide, wide + 2, &level[1].coarse);
}

/* `twist` is the part of the level's twisted mass that is new. */
static hg_status update_level(hg_hierarchy *h, int index, const hg_complex shift[2], double twist) {
    hg_level *level = &h->level[index];
    const bool is_heavier = index == h->plan.levels - 1 && !level->dense_inverse;
    const double extra = is_heavier ? (COARSEST_TWIST_FACTOR - 1) * twist : 0;
    const hg_complex own[2] = {{shift[0].re, shift[0].im + extra},
                               {shift[1].re, shift[1].im - extra}};
    HG_TRY(hg_coarse_update(&level->coarse, own));
    return level->dense_inverse ? hg_dense_invert(&level->coarse, level->dense_inverse) : HG_OK;
}

static hg_status multiply_basis(hg_pool *pool, hg_hierarchy *h, int index, hg_field even) {
    hg_context *context = pool->context;
    hg_level *level = &h->level[index];
    hg_operator *op = level->op;
    const int parities = op->geometry->parities;
    hg_field work[3];
    HG_TRY(hg_field_create_many(pool, even, 3, work));
    const hg_field vectors[2] = {even, hg_with_parity(work[0], 1)};
    const hg_field basis[2] = {level->basis, hg_with_parity(work[1], 1)};
    if (parities == 2)
        HG_TRY(op->hop(op, &(hg_hop){.out = vectors[1], .in = even, .beta = 1}));
    h->has_vectors &= index > 0;
    HG_TIMED(context, "orthonormalize",
             hg_orthonormalize(&level->aggregates, h->plan.level[index].vectors, vectors, basis,
                               work[2]));
    HG_TRY(hg_restrict_parities(&level->aggregates, basis, level->coordinates, vectors, parities));
    h->has_vectors = true;
    HG_TIMED(context, "galerkin",
             multiply_out(pool, level, index, basis, (hg_field[]){even, work[2]}));
    return HG_OK;
}

hg_status hg_coarsen(hg_hierarchy *h, int index, hg_field vectors) {
    hg_pool pool = {.context = h->pool.context};
    const hg_status status = multiply_basis(&pool, h, index, vectors);
    hg_pool_release(&pool);
    HG_TRY(status);
    const double extra = index == 0 ? h->extra_twist : 0; /* lower levels inherit it */
    HG_TIMED(pool.context, "invert",
             update_level(h, index + 1, (hg_complex[2]){{0, extra}, {0, -extra}}, h->twisted_mass));
    return HG_OK;
}

hg_status hg_recall_vectors(const hg_level *level, hg_field vectors) {
    return hg_prolong(&level->aggregates, level->basis, vectors, level->coordinates);
}

/* The bases are orthonormal and keep chirality, so a shift is the same on every level. */
hg_status hg_hierarchy_shift(hg_hierarchy *h, const hg_complex shift[2]) {
    h->twisted_mass += shift[0].im;
    for (int index = 1; index < h->plan.levels; index++)
        HG_TRY(update_level(h, index, shift, shift[0].im));
    for (int index = 0; index < h->plan.levels - 1; index++)
        HG_TRY(hg_probe_level(h, index));
    return HG_OK;
}

hg_status hg_hierarchy_twist(hg_hierarchy *h, double extra_twist) {
    const double change = extra_twist - h->extra_twist;
    h->extra_twist = extra_twist;
    for (int index = 1; change != 0 && index < h->plan.levels; index++)
        HG_TRY(update_level(h, index, (hg_complex[2]){{0, change}, {0, -change}}, 0));
    return HG_OK;
}

hg_status hg_probe_level(hg_hierarchy *h, int index) {
    hg_level *level = &h->level[index];
    return hg_probe_spectrum(level->op, h->blas, h->plan.precision, h->seed, &level->spectrum);
}
