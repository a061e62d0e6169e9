#include "tests/fft3d/reference.h"

#include <string.h>

static int sweep_cases(const hg_comm *world) {
    /* cuFFT takes far longer to plan, and ranks take turns on a shared GPU. */
    return world->context->device.is_gpu ? 12 : 60;
}

static void sweep_with_the_default_transport(void **state) {
    hg_sweep_transforms(*state, &(hg_transport_options){0}, sweep_cases(*state));
}

static void sweep_with_the_staged_transport(void **state) {
    hg_sweep_transforms(*state, &(hg_transport_options){.kind = HG_TRANSPORT_STAGED},
                        sweep_cases(*state) / 2);
}

static void awkward_shapes(void **state) {
    static const int64_t shapes[][3] = {{98, 1, 1}, {1, 98, 1},  {1, 1, 98},  {1, 1, 1},
                                        {2, 2, 2},  {3, 131, 2}, {37, 41, 43}};
    for (int i = 0; i < HG_COUNT_OF(shapes); i++) {
        hg_fft3d_problem problem = {.batch = 1, .precision = HG_DOUBLE};
        memcpy(problem.shape, shapes[i], sizeof problem.shape);
        hg_assert_transforms(*state, problem, NULL, true);
        problem.is_real = true;
        hg_assert_transforms(*state, problem, NULL, false);
    }
}

static void assert_refused(const hg_comm *world, const hg_fft3d_problem *problem,
                           const hg_fft3d_choices *choices, hg_status status, const char *cause) {
    hg_fft3d *plan = NULL;
    assert_int_equal(hg_fft3d_create(world, problem, choices, &plan), status);
    assert_null(plan);
    assert_non_null(strstr(world->context->error, cause));
    assert_int_equal(world->context->device.bytes_in_use, 0);
}

static void bad_problems_are_refused_on_all_ranks(void **state) {
    const hg_comm *world = *state;
    const hg_fft3d_problem good = {
        .shape = {world->size, 4, 4}, .batch = 1, .precision = HG_DOUBLE};
    assert_refused(world, &good, &(hg_fft3d_choices){.chunks = 65}, HG_BAD_INPUT, "1 to 64 chunks");
    assert_refused(world, &good, &(hg_fft3d_choices){.pencil_rows = world->size + 1}, HG_BAD_INPUT,
                   "rows of pencils");
    hg_fft3d_problem bad = good;
    bad.shape[1] = 0;
    assert_refused(world, &bad, NULL, HG_BAD_INPUT, "at least 1");
    bad.shape[1] = (int64_t)1 << 48;
    bad.is_real = true;
    bad.directions = HG_FFT_BACKWARD;
    assert_refused(world, &bad, NULL, HG_SYSTEM, "cannot allocate");

    bad = good;
    hg_box box = {{world->rank, 0, 0}, {1, 4, world->rank == 0 ? 3 : 4}};
    bad.box = &box;
    assert_refused(world, &bad, NULL, HG_BAD_INPUT, "leave out 4 points");
    box.origin[2] = world->rank == 0 ? 2 : 0;
    assert_refused(world, &bad, NULL, HG_BAD_INPUT, "3 points from 2 on axis 2");
    if (world->size == 1)
        return;
    box = (hg_box){{0, 0, 0}, {1, 4, 4}};
    assert_refused(world, &bad, NULL, HG_BAD_INPUT, "ranks 0 and 1 overlap");
    bad.batch = 1 + world->rank;
    assert_refused(world, &bad, NULL, HG_BAD_INPUT, "different FFTs");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweep_with_the_default_transport),
        cmocka_unit_test(sweep_with_the_staged_transport),
        cmocka_unit_test(awkward_shapes),
        cmocka_unit_test(bad_problems_are_refused_on_all_ranks),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
