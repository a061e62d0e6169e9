/* The field is written down, since a heatbath's differs between compilers. */
#include "multigrid/multigrid.h"
#include "tests/support/lattice.h"

#include <math.h>

enum { EXTENT = 8, COLUMNS = 4 };
static const double RADIUS = 2;
/* The only real eigenvalue near 0 of the massless operator with csw = 1, by inverse iteration. */
static const double ZERO_MODE = 0.0198988109574;
static const double DISTANCE = 2e-6, SETUP_DISTANCE = 2e-3, TOLERANCE = 1e-9;

/* The integral of the instanton's potential along a line that passes its centre at `near`. */
static double angle_up_to(double end, double near) {
    const double far = hypot(near, RADIUS);
    return atan(end / near) - near / far * atan(end / far);
}

/* In singular gauge. As a quaternion with the real axis t, the link turns about e_mu^-1 x. */
static void instanton_link(const double x[4], int mu, hg_complex link[9]) {
    const double axes[4][3] = {
        {-x[3], -x[2], x[1]}, {x[2], -x[3], -x[0]}, {-x[1], x[0], -x[3]}, {x[0], x[1], x[2]}};
    const double *axis = axes[mu];
    const double near = hypot(hypot(axis[0], axis[1]), axis[2]);
    const double angle = angle_up_to(x[mu], near) - angle_up_to(x[mu] + 1, near);
    const double sine = sin(angle) / near;
    link[0] = (hg_complex){cos(angle), sine * axis[2]};
    link[1] = (hg_complex){sine * axis[1], sine * axis[0]};
    link[3] = (hg_complex){-sine * axis[1], sine * axis[0]};
    link[4] = (hg_complex){cos(angle), -sine * axis[2]};
    link[8] = (hg_complex){1, 0};
}

static void open_instanton(const hg_comm *world, test_lattice *l) {
    hg_complex *links = NULL;
    int site[4] = {0};
    lattice_open(world, (int[]){EXTENT, EXTENT, EXTENT, EXTENT}, NULL, 0, l);
    assert_ok(l->context, HG_ALLOCATE(&l->pool, HG_HOST, links, 4 * 9 * hg_volume(l->grid.local)));
    hg_complex *link = links;
    do {
        double x[4];
        for (int mu = 0; mu < 4; mu++)
            x[mu] = l->grid.origin[mu] + site[mu] - (EXTENT - 1) / 2.0;
        for (int mu = 0; mu < 4; mu++, link += 9)
            instanton_link(x, mu, link);
    } while (hg_next_site(site, l->grid.local));
    assert_ok(l->context, hg_gauge_import(&l->gauge, links));
}

/* Checks the residual itself, and returns the iterations of the first column. */
static int solve(test_lattice *l, hg_solver *solver) {
    const hg_solve_goal goal = {.tolerance = TOLERANCE, .max_iterations = 500};
    hg_solve_report report;
    hg_field b[2];
    hg_field x[2];
    hg_field image[2];
    random_pair(l, solver->residual, 1, b);
    random_pair(l, solver->residual, 2, x);
    random_pair(l, solver->residual, 3, image);
    assert_ok(l->context, hg_solve(solver, &goal, x, b, &report));
    assert_ok(l->context, hg_apply(&l->action->base, image, x));
    assert_at_most(pair_difference(l, image, b), 1.5 * TOLERANCE);
    return report.iterations[0];
}

static void change_mass(test_lattice *l, hg_solver *solver, double distance) {
    hg_action_parameters quark = l->action->parameters;
    quark.mass = distance - ZERO_MODE;
    assert_ok(l->context, hg_solver_set_quark(solver, &quark));
}

static void open_quark(void **state, test_lattice *l, double distance) {
    hg_action_parameters quark = {.csw = 1};
    hg_set_twist(&quark, (double[]){0, 0, 0, 1});
    open_instanton(*state, l);
    lattice_build_operator(l, &quark, distance - ZERO_MODE);
}

/* With `rounds`, the plan is that of a solver which has met a rough field. */
static hg_multigrid *create_solver(test_lattice *l, int rounds, hg_solver *solver) {
    hg_solver_options options = {
        .method = HG_MULTIGRID, .columns = COLUMNS, .seed = 1, .propagators = 1};
    assert_ok(l->context, hg_plan_multigrid(l->context, &l->grid, l->context->device.is_gpu,
                                            &(hg_multigrid_request){0}, &options.plan));
    if (rounds > 0)
        hg_harden_plan(&options.plan, true);
    options.plan.level[0].rounds = rounds;
    assert_ok(l->context, hg_solver_create(l->action, &options, solver));
    return (hg_multigrid *)solver->method;
}

static void a_solver_that_stands_still_now_and_then_finds_the_mode(void **state) {
    test_lattice l;
    int iterations[2];
    open_quark(state, &l, DISTANCE / 10);
    for (int deflates = 0; deflates < 2; deflates++) {
        hg_solver solver;
        hg_multigrid *m = create_solver(&l, 0, &solver);
        m->deflation_failed = !deflates;
        solve(&l, &solver);
        iterations[deflates] = solve(&l, &solver);
        assert_int_equal(m->lone_mode.is_found, deflates);
        hg_solver_destroy(&solver);
    }
    assert_at_most(iterations[1], 2 * iterations[0] / 3.0);
    lattice_close(&l);
}

/* On a GPU the cycle stays in 16 bits. */
static void the_mode_is_deflated_for_the_quarks_next_to_it(void **state) {
    test_lattice lattice;
    test_lattice *l = &lattice;
    hg_solver solver;
    open_quark(state, l, SETUP_DISTANCE);
    hg_multigrid *m = create_solver(l, 2, &solver);
    const hg_precision precision = m->hierarchy.plan.precision;
    const int usual = solve(l, &solver);
    m->had_lone_mode = true;
    for (int sign = -1; sign <= 1; sign += 2) {
        change_mass(l, &solver, sign * DISTANCE);
        assert_true(m->lone_mode.is_found);
        /* S = 1 - K K changes with the mass at about twice the rate of K = H / 4. */
        assert_at_most(fabs(m->lone_mode.eigenvalue / (DISTANCE / 2) - 1), 0.2);
        const int with = solve(l, &solver);
        assert_at_most(with, 1.5 * usual);
        assert_int_equal(m->hierarchy.plan.precision, precision);

        change_mass(l, &solver, 0.1);
        assert_false(m->lone_mode.is_found);
        assert_true(m->hierarchy.extra_twist == 0);
    }
    hg_solver_destroy(&solver);
    lattice_close(l);
    assert_int_equal(l->context->device.bytes_in_use, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solver_that_stands_still_now_and_then_finds_the_mode),
        cmocka_unit_test(the_mode_is_deflated_for_the_quarks_next_to_it)};
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
