#include "multigrid/method.h"
#include "tests/support/lattice.h"

#include <stdlib.h>
#include <string.h>

static const double LIGHT = 0.5 / 0.134 - 4;

typedef struct {
    test_lattice lattice;
    hg_solver_options options;
    hg_solve_goal goal;
    hg_field b[2];
} problem;

static void problem_open(const hg_comm *world, const int size[4], int sweeps, int columns,
                         const hg_multigrid_request *request, problem *p) {
    test_lattice *l = &p->lattice;
    lattice_open(world, size, NULL, sweeps, l);
    lattice_build_operator(l, NULL, LIGHT);
    p->options = (hg_solver_options){.columns = columns, .seed = 1};
    p->goal = (hg_solve_goal){.tolerance = 1e-11, .max_iterations = 2000};
    assert_ok(l->context, hg_plan_multigrid(l->context, &l->grid, l->context->device.is_gpu,
                                            request, &p->options.plan));
    random_pair(l, hg_field_shape(&l->geometry, 12, columns, HG_DOUBLE), 1, p->b);
}

/* Checks the residual itself, and returns the iterations of the first column. */
static int solve_with(problem *p, hg_solver *solver, hg_field x[2]) {
    test_lattice *l = &p->lattice;
    hg_solve_report report;
    hg_field image[2];
    random_pair(l, p->b[0], 2, x);
    random_pair(l, p->b[0], 3, image);
    assert_ok(l->context, hg_solve(solver, &p->goal, x, p->b, &report));
    assert_ok(l->context, hg_apply(&l->action->base, image, x));
    assert_at_most(report.residuals[0], p->goal.tolerance);
    assert_at_most(pair_difference(l, image, p->b), 1.5 * p->goal.tolerance);
    return report.iterations[0];
}

static int solve(problem *p, hg_solver_method method, hg_field x[2]) {
    hg_solver solver;
    p->options.method = method;
    assert_ok(p->lattice.context, hg_solver_create(p->lattice.action, &p->options, &solver));
    const int iterations = solve_with(p, &solver, x);
    hg_solver_destroy(&solver);
    return iterations;
}

static void the_methods_agree(void **state) {
    problem p;
    hg_field x[3][2];
    problem_open(*state, (int[]){8, 4, 4, 8}, 10, 12, &(hg_multigrid_request){0}, &p);
    const int multigrid = solve(&p, HG_MULTIGRID, x[0]);
    const int bicgstab = solve(&p, HG_BICGSTAB, x[1]);
    solve(&p, HG_CG, x[2]);
    assert_at_most(pair_difference(&p.lattice, x[0], x[1]), 1e-9);
    assert_at_most(pair_difference(&p.lattice, x[2], x[1]), 1e-9);
    assert_at_most(multigrid, bicgstab / 4.0);
    lattice_close(&p.lattice);
}

static void defaults_suit_awkward_lattices(void **state) {
    static const int SIZES[][4] = {{4, 4, 4, 4}, {6, 6, 6, 6}, {2, 2, 2, 4}, {10, 4, 2, 14}};
    for (int i = 0; i < HG_COUNT_OF(SIZES); i++) {
        problem p;
        hg_field x[2];
        problem_open(*state, SIZES[i], 5, 1 + i, &(hg_multigrid_request){0}, &p);
        assert_at_most(solve(&p, HG_MULTIGRID, x), 25);
        lattice_close(&p.lattice);
    }
}

static void every_kind_of_level_converges(void **state) {
    static const hg_multigrid_request REQUESTS[] = {
        {4, {{2, 2, 2, 2}, {1, 2, 1, 2}, {3, 1, 2, 1}}, {8, 12, 6}}, /* odd levels */
        {2, {{3, 2, 2, 1}}, {12}},                                   /* GCR on the coarsest */
    };
    for (int i = 0; i < HG_COUNT_OF(REQUESTS); i++) {
        problem p;
        hg_field x[2];
        problem_open(*state, (int[]){6, 4, 4, 8}, 5, 4, &REQUESTS[i], &p);
        p.options.plan.level[1].dense = false;
        assert_at_most(solve(&p, HG_MULTIGRID, x), 25);
        lattice_close(&p.lattice);
    }
}

static void one_setup_serves_all_masses(void **state) {
    static const double MASSES[] = {0.1, 5, 1000, LIGHT};
    problem p;
    hg_field x[2];
    hg_solver solver;
    problem_open(*state, (int[]){4, 4, 4, 8}, 5, 4, &(hg_multigrid_request){.levels = 3}, &p);
    p.options.plan.narrows_links = false; /* 8 bits round otherwise after the shifts */
    hg_context *context = p.lattice.context;
    assert_ok(context, hg_solver_create(p.lattice.action, &p.options, &solver));
    const int first = solve_with(&p, &solver, x);
    int last = 0;
    for (int i = 0; i < HG_COUNT_OF(MASSES); i++) {
        hg_action_parameters quark = p.lattice.action->parameters;
        quark.mass = MASSES[i];
        assert_ok(context, hg_solver_set_quark(&solver, &quark));
        last = solve_with(&p, &solver, x);
        assert_at_most(last, first + 1);
    }
    assert_at_most(abs(last - first), 1);
    hg_solver_destroy(&solver);

    lattice_build_operator(&p.lattice, NULL, 1e5);
    assert_at_most(solve(&p, HG_MULTIGRID, x), first);
    lattice_close(&p.lattice);
}

static void a_stall_falls_back_and_says_so(void **state) {
    problem p;
    hg_field x[2];
    char log[1024] = "";
    problem_open(*state, (int[]){4, 4, 4, 8}, 5, 4, &(hg_multigrid_request){0}, &p);
    hg_context *context = p.lattice.context;
    p.options.plan.relaxation = 30; /* a smoother that diverges */
    context->log = fmemopen(log, sizeof log - 1, "w");
    solve(&p, HG_MULTIGRID, x);
    assert_int_equal(fclose(context->log), 0);
    context->log = NULL;
    assert_non_null(strstr(log, "single precision"));
    lattice_close(&p.lattice);
}

static void a_guess_saves_iterations(void **state) {
    problem p;
    hg_field x[2];
    hg_solver solver;
    hg_solve_report report;
    problem_open(*state, (int[]){4, 4, 4, 8}, 5, 4, &(hg_multigrid_request){0}, &p);
    hg_context *context = p.lattice.context;
    assert_ok(context, hg_solver_create(p.lattice.action, &p.options, &solver));
    p.goal.tolerance = 1e-8;
    const int from_nothing = solve_with(&p, &solver, x);
    p.goal = (hg_solve_goal){.tolerance = 1e-11, .max_iterations = 100, .starts_from_x = true};
    assert_ok(context, hg_solve(&solver, &p.goal, x, p.b, &report));
    assert_in_range(report.iterations[0], 1, 2 * from_nothing / 3);
    assert_at_most(report.residuals[0], 1e-11);
    hg_solver_destroy(&solver);
    lattice_close(&p.lattice);
}

static void a_poor_setup_is_improved_in_place(void **state) {
    problem p;
    hg_field x[2];
    hg_solver solver;
    problem_open(*state, (int[]){8, 4, 4, 8}, 10, 4, &(hg_multigrid_request){0}, &p);
    const int usual = solve(&p, HG_MULTIGRID, x);
    p.options.plan.level[0].setup_steps = 0; /* the vectors are noise */
    assert_ok(p.lattice.context, hg_solver_create(p.lattice.action, &p.options, &solver));
    const int first = solve_with(&p, &solver, x);
    const int second = solve_with(&p, &solver, x);
    assert_at_most(first, usual + 8);
    assert_at_most(second, HG_MIN(usual + 1, first - 2));
    hg_solver_destroy(&solver);
    lattice_close(&p.lattice);
}

static void multigrid_holds_past_the_critical_mass(void **state) {
    problem p;
    hg_field x[2];
    problem_open(*state, (int[]){8, 4, 4, 8}, 10, 4, &(hg_multigrid_request){0}, &p);
    lattice_build_operator(&p.lattice, NULL, 0.5 / 0.142 - 4);
    p.options.propagators = 1;
    assert_at_most(solve(&p, HG_MULTIGRID, x), 60);
    lattice_close(&p.lattice);
}

static void cg_takes_over_far_past_the_critical_mass_for_one_quark(void **state) {
    problem p;
    hg_field x[2];
    hg_solver solver;
    problem_open(*state, (int[]){4, 4, 4, 8}, 5, 4, &(hg_multigrid_request){0}, &p);
    hg_context *context = p.lattice.context;
    hg_action_parameters light = p.lattice.action->parameters;
    lattice_build_operator(&p.lattice, NULL, -1.3);
    const int by_cg = solve(&p, HG_CG, x);
    p.options.method = HG_AUTO_METHOD;
    assert_ok(context, hg_solver_create(p.lattice.action, &p.options, &solver));
    assert_at_most(solve_with(&p, &solver, x), by_cg + 30);
    assert_int_equal(solver.in_use, HG_CG);
    assert_ok(context, hg_solver_set_quark(&solver, &light));
    assert_at_most(solve_with(&p, &solver, x), 60);
    assert_int_not_equal(solver.in_use, HG_CG);
    hg_solver_destroy(&solver);
    lattice_close(&p.lattice);
}

static void new_links_keep_the_setup(void **state) {
    problem p;
    hg_field x[2];
    hg_solver solver;
    problem_open(*state, (int[]){4, 4, 4, 8}, 5, 4, &(hg_multigrid_request){0}, &p);
    hg_context *context = p.lattice.context;
    assert_ok(context, hg_solver_create(p.lattice.action, &p.options, &solver));
    const int before = solve_with(&p, &solver, x);
    hg_action_parameters twisted = p.lattice.action->parameters;
    hg_set_twist(&twisted, (double[]){0.1, 0, 0, 1});
    lattice_build_operator(&p.lattice, &twisted, LIGHT);
    assert_ok(context, hg_solver_set_action(&solver, p.lattice.action));
    assert_at_most(solve_with(&p, &solver, x), before + 2);
    hg_solver_destroy(&solver);
    lattice_close(&p.lattice);
}

static hg_status (*honest_advance)(hg_method *self, hg_progress *progress);

/* Claims once to be done, as rounding noise may make a method do. */
static hg_status advance_and_boast(hg_method *self, hg_progress *progress) {
    self->advance = honest_advance;
    HG_TRY(honest_advance(self, progress));
    memset(progress->norms2, 0, sizeof progress->norms2);
    return HG_OK;
}

static void a_solve_goes_on_from_a_check_that_fails(void **state) {
    problem p;
    hg_field x[2];
    hg_solver solver;
    problem_open(*state, (int[]){4, 4, 4, 8}, 5, 4, &(hg_multigrid_request){0}, &p);
    const int honest = solve(&p, HG_MULTIGRID, x);
    assert_ok(p.lattice.context, hg_solver_create(p.lattice.action, &p.options, &solver));
    honest_advance = solver.method->advance;
    solver.method->advance = advance_and_boast;
    assert_in_range(solve_with(&p, &solver, x), honest - 1, honest + 2);
    hg_solver_destroy(&solver);
    lattice_close(&p.lattice);
}

static void expect_failure(problem *p, const char *words) {
    hg_context *context = p->lattice.context;
    hg_solver solver;
    hg_solve_report report;
    hg_field x[2];
    random_pair(&p->lattice, p->b[0], 2, x);
    assert_ok(context, hg_solver_create(p->lattice.action, &p->options, &solver));
    assert_int_equal(hg_solve(&solver, &p->goal, x, p->b, &report), HG_NUMERICAL);
    assert_non_null(strstr(context->error, words));
    hg_solver_destroy(&solver);
}

static void failures_to_converge_are_reported(void **state) {
    problem p;
    problem_open(*state, (int[]){4, 4, 4, 4}, 5, 4, &(hg_multigrid_request){0}, &p);
    for (p.options.method = HG_MULTIGRID; p.options.method <= HG_CG; p.options.method++) {
        p.goal.tolerance = 1e-11;
        p.goal.max_iterations = 2;
        expect_failure(&p, "solver.max_iterations");
        p.goal.tolerance = 1e-20;
        p.goal.max_iterations = 1000000;
        expect_failure(&p, "raise solver.tolerance");
    }
    lattice_close(&p.lattice);
    assert_int_equal(p.lattice.context->device.bytes_in_use, 0);
}

static void every_even_lattice_has_a_plan(void **state) {
    hg_context *context = ((hg_comm *)*state)->context;
    for (int extent = 2; extent <= 64; extent += 2) {
        for (int ranks = 1; ranks <= 64; ranks++) {
            hg_grid grid;
            hg_multigrid_plan plan;
            const int size[4] = {extent, extent, extent, 2 * extent};
            if (hg_grid_create(context, size, NULL, ranks, ranks - 1, &grid) != HG_OK)
                continue;
            assert_ok(context, hg_plan_multigrid(context, &grid, ranks % 2,
                                                 &(hg_multigrid_request){0}, &plan));
            assert_in_range(plan.levels, 2, HG_MAX_LEVELS);
            for (int i = 0; i < 4 * (plan.levels - 1); i++) {
                const hg_level_plan *level = &plan.level[i / 4];
                const int local = level->grid.local[i % 4];
                const int coarse = level[1].grid.global[i % 4];
                assert_int_equal(coarse % level->grid.ranks[i % 4], 0);
                const int aggregates = coarse / level->grid.ranks[i % 4];
                assert_in_range(aggregates, 1, local);
                assert_int_equal(level->block[i % 4], local % aggregates ? 0 : local / aggregates);
            }
        }
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_methods_agree),
        cmocka_unit_test(defaults_suit_awkward_lattices),
        cmocka_unit_test(every_kind_of_level_converges),
        cmocka_unit_test(one_setup_serves_all_masses),
        cmocka_unit_test(a_stall_falls_back_and_says_so),
        cmocka_unit_test(a_guess_saves_iterations),
        cmocka_unit_test(a_poor_setup_is_improved_in_place),
        cmocka_unit_test(multigrid_holds_past_the_critical_mass),
        cmocka_unit_test(cg_takes_over_far_past_the_critical_mass_for_one_quark),
        cmocka_unit_test(new_links_keep_the_setup),
        cmocka_unit_test(a_solve_goes_on_from_a_check_that_fails),
        cmocka_unit_test(failures_to_converge_are_reported),
        cmocka_unit_test(every_even_lattice_has_a_plan),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
