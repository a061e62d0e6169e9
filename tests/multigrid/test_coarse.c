/* The identities of coarse levels, built from noise on a thermalised field. */
#include "multigrid/cycle/dense.h"
#include "multigrid/plan.h"
#include "multigrid/setup/basis.h"
#include "multigrid/setup/galerkin.h"
#include "tests/support/lattice.h"

#include <math.h>

typedef struct {
    test_lattice *lattice;
    int columns;
    hg_operator *fine;
    hg_geometry geometry;
    hg_aggregates aggregates;
    hg_field basis[2];
    hg_coarse coarse;
} coarsening;

static void noise(const coarsening *c, const hg_operator *op, int seed, hg_field pair[2]) {
    random_pair(c->lattice, hg_field_shape(op->geometry, op->components, c->columns, HG_SINGLE),
                seed, pair);
}

static void build(coarsening *c, const hg_level_plan *plan, hg_precision precision) {
    test_lattice *l = c->lattice;
    const hg_field shape =
        hg_field_shape(c->fine->geometry, c->fine->components, plan->vectors, HG_SINGLE);
    hg_field spare[2];
    assert_ok(l->context, hg_geometry_create(l->comm, &plan[1].grid, &c->geometry));
    assert_ok(l->context,
              hg_aggregates_create(&l->pool, shape.geometry, &c->geometry, &c->aggregates));
    hg_field vectors[2];
    random_pair(l, shape, 1, vectors);
    random_pair(l, shape, 2, c->basis);
    for (int i = 0; i < 2; i++)
        assert_ok(l->context, hg_field_create(&l->pool, shape, &spare[i]));
    /* Dependent vectors, as a free field gives, must still end orthonormal. */
    for (int p = 0; p < shape.geometry->parities; p++)
        assert_ok(l->context, hg_field_copy_columns(vectors[p], 1, vectors[p], 0, 1));
    assert_ok(l->context,
              hg_orthonormalize(&c->aggregates, plan->vectors, vectors, c->basis, spare[0]));
    assert_ok(l->context,
              hg_coarse_create(&l->pool, &c->geometry, 2 * plan->vectors, precision, &c->coarse));
    assert_ok(l->context, hg_galerkin(c->fine, &c->aggregates, c->basis, spare, &c->coarse));
    assert_ok(l->context, hg_coarse_update(&c->coarse, (hg_complex[2]){{0}}));
}

static void prolong_whole(const coarsening *c, const hg_field fine[2], const hg_field coarse[2]) {
    for (int p = 0; p < c->fine->geometry->parities; p++)
        assert_ok(c->lattice->context, hg_prolong(&c->aggregates, c->basis[p], fine[p], coarse));
}

static void restrict_whole(const coarsening *c, const hg_field coarse[2], const hg_field fine[2]) {
    hg_context *context = c->lattice->context;
    hg_field part[2];
    noise(c, &c->coarse.base, 0, part);
    for (int p = 0; p < c->fine->geometry->parities; p++) {
        assert_ok(context, hg_restrict(&c->aggregates, c->basis[p], part, fine[p]));
        for (int q = 0; q < c->geometry.parities; q++)
            assert_ok(context, hg_combine(&(hg_combination){
                                   .out = coarse[q], .add = p > 0, .terms = &part[q], .count = 1}));
    }
}

static void check_galerkin_identity(coarsening *c) {
    test_lattice *l = c->lattice;
    hg_operator *op = &c->coarse.base;
    hg_field v[2];
    hg_field direct[2];
    hg_field through_fine[2];
    hg_field fine[2];
    hg_field image[2];
    noise(c, op, 2, v);
    noise(c, op, 0, direct);
    noise(c, op, 0, through_fine);
    noise(c, c->fine, 0, fine);
    noise(c, c->fine, 0, image);
    prolong_whole(c, fine, v);
    restrict_whole(c, through_fine, fine);
    assert_at_most(pair_difference(l, through_fine, v), 1e-4);

    assert_ok(l->context, hg_apply(c->fine, image, fine));
    restrict_whole(c, through_fine, image);
    assert_ok(l->context, hg_apply(op, direct, v));
    assert_at_most(pair_difference(l, direct, through_fine), rounding_of(HG_SINGLE));
}

/* <u, g5 D v> for the first column. */
static double complex g5_element(const coarsening *c, hg_operator *op, const hg_field u[2],
                                 const hg_field v[2]) {
    test_lattice *l = c->lattice;
    hg_field image[2];
    hg_field half[2];
    noise(c, op, 0, image);
    noise(c, op, 0, half);
    assert_ok(l->context, hg_apply(op, image, v));
    double complex sum = 0;
    for (int i = 0; i < 2 * op->geometry->parities; i++) {
        const hg_field part = half[i / 2];
        double complex dots[2 * HG_MAX_WIDTH];
        assert_ok(l->context, hg_scale_by_chirality(part, image[i / 2], i % 2 == 0, i % 2 == 1));
        assert_ok(l->context, hg_dots_to_host(&l->blas, &u[i / 2], 1, part, (hg_complex *)dots));
        sum += i % 2 ? -dots[0] : dots[0];
    }
    return sum;
}

static void check_g5_hermiticity(const coarsening *c, hg_operator *op) {
    hg_field u[2];
    hg_field v[2];
    noise(c, op, 3, u);
    noise(c, op, 4, v);
    const double typical = 4 * sqrt((double)hg_volume(op->geometry->grid.global) * op->components);
    assert_at_most(cabs(g5_element(c, op, u, v) - conj(g5_element(c, op, v, u))), 1e-5 * typical);
}

static bool can_read_early(const hg_operator *op) {
    return op->components == HG_EARLY_STENCIL_ORDER;
}

/* A K v = H v, with every way of spreading the kernel over threads. */
static void check_reduced_hop(coarsening *c) {
    test_lattice *l = c->lattice;
    hg_operator *op = &c->coarse.base;
    const hg_precision precision = c->coarse.precision;
    const int other = hg_opposite(op->geometry, 0);
    hg_field v[2];
    hg_field expected[2];
    hg_field narrow[2];
    hg_field hopped[2];
    hg_field out[2];
    noise(c, op, 5, v);
    noise(c, op, 6, expected);
    converted_pair(l, v, precision, narrow);
    converted_pair(l, v, precision, hopped);
    converted_pair(l, v, precision, out);
    assert_ok(l->context, op->diagonal(op, expected[0], v[0], false));
    assert_ok(l->context, op->hop(op, &(hg_hop){.out = expected[0],
                                                .in = v[other],
                                                .b = expected[0],
                                                .beta = 1,
                                                .plain = true}));
    for (int i = 0; i < (l->context->device.is_gpu ? 32 + can_read_early(op) : 1); i++) {
        c->coarse.hop_shape = (hg_stencil_shape){.tensor_cores = i >= 24,
                                                 .split_rows = i / 4 % 2,
                                                 .term_parts = 1 << i % 4,
                                                 .segments = 1 << i / 8 % 3,
                                                 .reads_early = i == 32};
        assert_ok(l->context, hg_field_zero(hopped[0]));
        assert_ok(
            l->context,
            op->hop(op,
                    &(hg_hop){.out = hopped[0], .in = narrow[other], .b = narrow[0], .beta = 1}));
        assert_ok(l->context, op->diagonal(op, out[0], hopped[0], false));
        assert_at_most(field_difference(l, out[0], expected[0]), rounding_of(precision));
    }
}

/* Links in 8 bits give nearly the same hop, and not quite the same. */
static void check_narrow_hop(coarsening *c) {
    test_lattice *l = c->lattice;
    hg_operator *op = &c->coarse.base;
    hg_field v[2];
    hg_field in[2];
    hg_field out[2][2];
    assert_ok(l->context, hg_coarse_narrow(&l->pool, &c->coarse));
    if (!c->coarse.narrow_links[0])
        return;
    assert_ok(l->context, hg_coarse_update(&c->coarse, (hg_complex[2]){{0}}));
    noise(c, op, 11, v);
    converted_pair(l, v, HG_HALF, in);
    for (int i = 0; i < 9 + can_read_early(op); i++) {
        hg_field *hopped = out[i > 0];
        c->coarse.hop_shape = (hg_stencil_shape){.tensor_cores = i > 0,
                                                 .split_rows = i / 4 % 2,
                                                 .term_parts = 1 << i % 4,
                                                 .segments = 1,
                                                 .reads_early = i == 9};
        converted_pair(l, v, HG_HALF, hopped);
        for (int p = 0; p < op->geometry->parities; p++)
            assert_ok(l->context, op->hop(op, &(hg_hop){.out = hopped[p],
                                                        .in = in[hg_opposite(op->geometry, p)],
                                                        .beta = 1}));
        if (i > 0) {
            assert_at_most(pair_difference(l, out[1], out[0]), 0.04);
            assert_true(pair_difference(l, out[1], out[0]) > 1e-3);
        }
    }
    hg_coarse_widen(&c->coarse);
}

static void check_working_transfers(const coarsening *c) {
    test_lattice *l = c->lattice;
    const hg_precision precision = c->coarse.precision;
    hg_field basis[2];
    hg_field fine[2];
    hg_field coarse[2];
    hg_field narrow_fine[2];
    hg_field narrow_coarse[2];
    noise(c, c->fine, 7, fine);
    noise(c, &c->coarse.base, 8, coarse);
    converted_pair(l, c->basis, precision, basis);
    converted_pair(l, fine, precision, narrow_fine);
    converted_pair(l, coarse, precision, narrow_coarse);
    assert_ok(l->context, hg_restrict(&c->aggregates, c->basis[0], coarse, fine[0]));
    assert_ok(l->context, hg_restrict(&c->aggregates, basis[0], narrow_coarse, narrow_fine[0]));
    assert_at_most(pair_difference(l, narrow_coarse, coarse), rounding_of(precision));
    assert_ok(l->context, hg_prolong(&c->aggregates, c->basis[0], fine[0], coarse));
    assert_ok(l->context, hg_prolong(&c->aggregates, basis[0], narrow_fine[0], narrow_coarse));
    assert_at_most(field_difference(l, narrow_fine[0], fine[0]), rounding_of(precision));

    hg_field addend[2];
    hg_field narrow_addend[2];
    double weights[2][HG_MAX_WIDTH];
    for (int column = 0; column < HG_MAX_WIDTH; column++) {
        weights[0][column] = 1.5;
        weights[1][column] = -0.25;
    }
    noise(c, c->fine, 9, addend);
    converted_pair(l, addend, precision, narrow_addend);
    assert_ok(l->context, hg_scale(&l->blas, fine[0], false, weights[0], fine[0]));
    assert_ok(l->context, hg_scale(&l->blas, fine[0], true, weights[1], addend[0]));
    assert_ok(l->context,
              hg_prolong_and_add(&c->aggregates, basis[0], narrow_fine[0], narrow_coarse,
                                 narrow_addend[0], (double[]){weights[0][0], weights[1][0]}));
    assert_at_most(field_difference(l, narrow_fine[0], fine[0]), rounding_of(precision));
}

static void check_working_product(coarsening *c) {
    test_lattice *l = c->lattice;
    hg_coarse again;
    hg_field basis[2];
    hg_field scratch[2];
    hg_field v[2];
    hg_field images[2][2];
    converted_pair(l, c->basis, c->coarse.precision, basis);
    converted_pair(l, c->basis, c->coarse.precision, scratch);
    assert_ok(l->context, hg_coarse_create(&l->pool, &c->geometry, c->coarse.base.components,
                                           c->coarse.precision, &again));
    assert_ok(l->context, hg_galerkin(c->fine, &c->aggregates, basis, scratch, &again));
    noise(c, &again.base, 10, v);
    for (int i = 0; i < 2; i++) {
        noise(c, &again.base, 0, images[i]);
        assert_ok(l->context, hg_apply(i ? &c->coarse.base : &again.base, images[i], v));
    }
    assert_at_most(pair_difference(l, images[0], images[1]), rounding_of(c->coarse.precision) / 10);
}

static void check_dense_inverse(coarsening *c) {
    test_lattice *l = c->lattice;
    const hg_precision precision = c->coarse.precision;
    hg_field v[2];
    hg_field image[2];
    hg_field back[2];
    char *inverse = NULL;
    noise(c, &c->coarse.base, 9, v);
    converted_pair(l, v, precision, image);
    converted_pair(l, v, precision, back);
    assert_ok(l->context, HG_ALLOCATE(&l->pool, HG_DEVICE, inverse, hg_dense_bytes(&c->coarse)));
    assert_ok(l->context, hg_dense_invert(&c->coarse, inverse));
    assert_ok(l->context, hg_reduced_apply(&c->coarse.base, image[0], back[0], image[1]));
    assert_ok(l->context, hg_field_zero(back[0]));
    assert_ok(l->context, hg_dense_solve(inverse, back[0], image[0]));
    assert_at_most(field_difference(l, back[0], v[0]), rounding_of(precision));
}

/* With `split`, coarse levels stay on the fine level's process grid, however small they are. */
static void check_levels(const hg_comm *world, const int size[4], const int ranks[4],
                         const hg_multigrid_request *request, int columns, bool split) {
    test_lattice l;
    hg_multigrid_plan plan;
    coarsening levels[HG_MAX_LEVELS - 1];
    lattice_open(world, size, ranks, 3, &l);
    lattice_build_operator(&l, NULL, -0.2);
    assert_ok(l.context,
              hg_plan_multigrid(l.context, &l.grid, l.context->device.is_gpu, request, &plan));
    for (int i = 0; i < plan.levels - 1; i++) {
        hg_grid *grid = &plan.level[i + 1].grid;
        for (int axis = 0; split && axis < 4; axis++) {
            grid->ranks[axis] = l.grid.ranks[axis];
            grid->local[axis] = grid->global[axis] / grid->ranks[axis];
            grid->origin[axis] = l.grid.origin[axis] / l.grid.local[axis] * grid->local[axis];
        }
        coarsening *c = &levels[i];
        *c = (coarsening){.lattice = &l,
                          .columns = columns,
                          .fine = i ? &levels[i - 1].coarse.base : &l.action->base};
        build(c, &plan.level[i], plan.precision);
        check_galerkin_identity(c);
        check_g5_hermiticity(c, c->fine);
        check_g5_hermiticity(c, &c->coarse.base);
        check_reduced_hop(c);
        check_narrow_hop(c);
        check_working_transfers(c);
        if (i == 0)
            check_working_product(c);
        if (!c->geometry.split_directions && c->geometry.sites[0] <= 16)
            check_dense_inverse(c);
    }
    for (int i = 0; i < plan.levels - 1; i++)
        hg_geometry_destroy(&levels[i].geometry);
    lattice_close(&l);
}

/* Over 1 to 4 ranks this has coarse extents that are even, odd and 1, locally and globally. */
static void identities_hold_with_each_axis_split(void **state) {
    static const int VECTORS[4][2] = {{6, 4}, {24, 8}, {4, 10}, {8, 6}};
    static const int COLUMNS[4] = {1, 12, 5, 16};
    const hg_comm *world = *state;
    for (int axis = 0; axis < 4; axis++) {
        int size[4] = {4, 4, 4, 4};
        int ranks[4] = {1, 1, 1, 1};
        hg_multigrid_request request = {
            3, {{2, 2, 2, 2}, {2, 1, 2, 1}}, {VECTORS[axis][0], VECTORS[axis][1]}};
        size[axis] = 6 * world->size;
        ranks[axis] = world->size;
        request.block[0][axis] = 3;
        request.block[1][axis] = 2;
        check_levels(world, size, ranks, &request, COLUMNS[axis], true);
    }
}

static void identities_hold_on_levels_that_every_rank_holds(void **state) {
    const hg_comm *world = *state;
    const hg_multigrid_request request = {
        4, {{2, 2, 4, 3}, {1, 2, 1, 2}, {3, 1, 1, 2}}, {32, 34, 20}};
    check_levels(world, (int[]){6, 4, 4, 12},
                 world->size == 3 ? (int[]){3, 1, 1, 1} : (int[]){1, 1, 1, world->size}, &request,
                 12, false);
}

/* The usual number of vectors has a kernel of its own. The coarsest level has extents of 1. */
static void identities_hold_with_24_vectors_and_other_batches(void **state) {
    const hg_comm *world = *state;
    const hg_multigrid_request request = {3, {{2, 2, 2, 2}, {2, 1, 2, 1}}, {24, 24}};
    for (int columns = 5; columns <= (world->context->device.is_gpu ? 16 : 5); columns += 11)
        check_levels(world, (int[]){4, 4, 4, 4 * world->size}, (int[]){1, 1, 1, world->size},
                     &request, columns, true);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identities_hold_with_each_axis_split),
        cmocka_unit_test(identities_hold_on_levels_that_every_rank_holds),
        cmocka_unit_test(identities_hold_with_24_vectors_and_other_batches),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
