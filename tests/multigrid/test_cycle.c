/* The cycle's short cuts, against the plain forms that they stand for. */
#include "multigrid/cycle/cycle.h"
#include "multigrid/setup/setup.h"
#include "tests/support/lattice.h"

static const hg_action_parameters TWISTED = {
    .csw = 1.769, .boundary_phase = {{1, 0}, {1, 0}, {1, 0}, {-1, 0}}, .mu = 0.3};

/* The second level has an odd extent, and so only one parity. */
static void set_up(const hg_comm *world, test_lattice *l, hg_hierarchy *h) {
    const hg_multigrid_request request = {3, {{2, 2, 2, 2}, {3, 2, 1, 2}}, {8, 8}};
    hg_multigrid_plan plan;
    lattice_open(world, (int[]){6, 4, 4, 8}, (int[]){1, 1, 1, world->size}, 3, l);
    lattice_build_operator(l, &TWISTED, -0.2);
    assert_ok(l->context,
              hg_plan_multigrid(l->context, &l->grid, l->context->device.is_gpu, &request, &plan));
    assert_ok(l->context, hg_hierarchy_create(&l->action->base, &plan, &l->blas, 1, h));
    assert_ok(l->context, hg_probe_level(h, 0));
    assert_ok(l->context, hg_set_up(h, HG_FROM_NOISE));
}

static void check_smoother(test_lattice *l, hg_operator *op, hg_precision precision, int degree) {
    enum { START, RHS, SCRATCH, RELAXED, SMOOTHED, FIELDS };
    hg_field f[FIELDS];
    hg_polynomial polynomial = {.degree = degree};
    for (int k = 0; k < degree; k++)
        polynomial.weights[k] = 0.6 + 0.1 * k;
    assert_ok(l->context,
              hg_field_create_many(
                  &l->pool, hg_field_shape(op->geometry, op->components, 4, precision), FIELDS, f));
    for (int i = 0; i < FIELDS; i++)
        assert_ok(l->context, hg_field_randomize(f[i], 1, i, 1));
    assert_ok(l->context, hg_relax(op, &polynomial, f[RELAXED], f[START], f[RHS], f[SCRATCH]));
    assert_ok(l->context, hg_smooth(op, &polynomial, f[SMOOTHED], f[START], f[RHS], f[SCRATCH]));
    assert_at_most(field_difference(l, f[SMOOTHED], f[RELAXED]), rounding_of(precision));
}

static void smoothing_equals_relaxation(void **state) {
    test_lattice l;
    hg_hierarchy h;
    set_up(*state, &l, &h);
    assert_int_equal(h.level[1].op->geometry->parities, 1);
    for (int index = 0; index < 2; index++)
        for (int degree = 1; degree <= 6; degree++)
            check_smoother(&l, h.level[index].op, h.plan.precision, degree);
    hg_hierarchy_destroy(&h);
    lattice_close(&l);
}

static hg_field first_direction(test_lattice *l, hg_hierarchy *h, bool keeps_left_basis) {
    hg_cycle_request request = {
        .precision = h->plan.precision, .steps = 1, .keeps_left_basis = keeps_left_basis};
    hg_cycle cycle;
    double norms2[2 * HG_MAX_WIDTH];
    assert_ok(l->context, hg_field_create(&l->pool, hg_field_shape(&l->geometry, 12, 4, HG_DOUBLE),
                                          &request.room));
    assert_ok(l->context, hg_cycle_create(&l->pool, h, request, &cycle));
    assert_ok(l->context, hg_field_randomize(hg_gcr_residual(&cycle.gcr), 2, 0, 0.01));
    assert_ok(l->context, hg_cycle_step(&cycle, norms2));
    hg_cycle_destroy(&cycle);
    return cycle.gcr.directions[0];
}

static void the_left_basis_gives_the_same_correction(void **state) {
    test_lattice l;
    hg_hierarchy h;
    set_up(*state, &l, &h);
    const hg_field plain = first_direction(&l, &h, false);
    assert_at_most(field_difference(&l, first_direction(&l, &h, true), plain),
                   rounding_of(h.plan.precision));
    hg_hierarchy_destroy(&h);
    lattice_close(&l);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smoothing_equals_relaxation),
        cmocka_unit_test(the_left_basis_gives_the_same_correction),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
