#include "core/device/device.h"
#include "core/device/pool.h"
#include "tests/fft3d/reference.h"

#include <math.h>
#include <omp.h>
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

/* These lengths take the column kernels, fused with the packing where they can be. */
static void long_axes_with_each_packing(void **state) {
    const hg_comm *world = *state;
    static const int64_t shapes[][3] = {{64, 128, 9}, {256, 64, 6},  {9, 512, 37}, {1024, 5, 14},
                                        {3, 1024, 8}, {128, 64, 40}, {96, 70, 9},  {5, 384, 21},
                                        {500, 6, 19}, {81, 120, 8},  {7, 1000, 7}, {72, 67, 6}};
    hg_comm four; /* and the rest */
    assert_ok(world->context, hg_comm_split(world, world->rank < 4, &four));
    const int step = world->context->device.is_gpu ? 1 : 3; /* CPUs never fuse by default */
    for (int i = 0; i < 4 * HG_COUNT_OF(shapes); i += step) {
        const int variant = i % 4;
        const int shape = i / 4;
        hg_fft3d_problem problem = {.batch = 1 + (shape + variant) % 2,
                                    .precision = variant & 1 ? HG_SINGLE : HG_DOUBLE,
                                    .is_real = (shape + variant) % 3 == 0};
        memcpy(problem.shape, shapes[shape], sizeof problem.shape);
        const int rows[] = {four.size, four.size % 2 ? 1 : 2, 1, four.size};
        const hg_fft3d_choices choices = {
            .pencil_rows = rows[(shape + variant) % 4],
            .chunks = 1 + i % 3,
            .transport = {.kind = i % 5 == 0 ? HG_TRANSPORT_STAGED : HG_TRANSPORT_AUTO},
            .packing = i == 2 ? HG_FFT_SEPARATE_PACKING : HG_FFT_FUSED_PACKING};
        const hg_fft3d_choices chosen =
            hg_assert_transforms(&four, problem, &choices, !problem.is_real && variant >= 2);
        assert_int_equal(chosen.packing, choices.packing);
    }
    hg_comm_destroy(&four);
}

static void long_rows_with_fused_packing(void **state) {
    hg_assert_long_rows(*state, &(hg_transport_options){0});
    hg_assert_long_rows(*state, &(hg_transport_options){.kind = HG_TRANSPORT_STAGED});
}

/* For these lengths, one rank takes our own passes too. */
static void long_axes_on_one_rank(void **state) {
    const hg_comm *world = *state;
    static const int64_t shapes[][3] = {{392, 64, 6}, {1, 400, 70}, {420, 1, 96}, {400, 3, 9}};
    hg_comm alone;
    assert_ok(world->context, hg_comm_split(world, world->rank, &alone));
    for (int i = world->rank; i < 2 * HG_COUNT_OF(shapes); i += world->size) {
        hg_fft3d_problem problem = {.batch = 1, .precision = HG_DOUBLE, .is_real = i % 2};
        memcpy(problem.shape, shapes[i / 2], sizeof problem.shape);
        hg_assert_transforms(&alone, problem, &(hg_fft3d_choices){.packing = HG_FFT_FUSED_PACKING},
                             i % 4 == 0);
    }
    hg_comm_destroy(&alone);
}

/* One field makes the threads share each pass; a batch gives each its own fields. */
static void threads_share_the_work(void **state) {
    const hg_comm *world = *state;
    hg_comm alone;
    assert_ok(world->context, hg_comm_split(world, world->rank, &alone));
    const int usual = omp_get_max_threads();
    omp_set_num_threads(3);
    for (int variant = 0; world->rank == 0 && variant < 4; variant++) {
        const hg_fft3d_problem problem = {.shape = {20, 35, 34},
                                          .batch = variant & 1 ? 3 : 1,
                                          .precision = HG_DOUBLE,
                                          .is_real = variant & 2};
        hg_assert_transforms(&alone, problem, NULL, false);
    }
    omp_set_num_threads(usual);
    hg_comm_destroy(&alone);
}

/* An imaginary constant in the planes that are their own mirror image belongs to no real field.
 * numpy ignores it, and a spectrum of ones is a unit spike. */
static void real_fields_ignore_what_is_not_hermitian(void **state) {
    const hg_comm *world = *state;
    hg_context *context = world->context;
    const hg_fft3d_problem problem = {.shape = {8, 16, 64},
                                      .batch = 1,
                                      .precision = HG_DOUBLE,
                                      .is_real = true,
                                      .directions = HG_FFT_BACKWARD};
    hg_fft3d *plan = NULL;
    assert_ok(context, hg_fft3d_create(world, &problem, NULL, &plan));
    const hg_box from = hg_fft3d_spectrum_view(plan).box;
    const hg_box to = hg_fft3d_field_view(plan).box;
    const size_t bytes = hg_fft3d_buffer_bytes(plan);
    hg_pool pool = {.context = context};
    hg_complex *host = NULL;
    char *spectrum = NULL;
    char *field = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, host, bytes / sizeof *host));
    for (int64_t i = 0; i < from.extents[0] * from.extents[1] * from.extents[2]; i++)
        host[i] = (hg_complex){1, (from.origin[2] + i % from.extents[2]) % 32 == 0 ? 5 : 0};
    assert_ok(context, hg_pool_upload(&pool, host, bytes, (void *)&spectrum));
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, field, bytes));
    assert_ok(context, hg_fft3d_backward(plan, spectrum, field));
    assert_ok(context, hg_copy_and_wait(context, host, field, bytes));
    for (int64_t i = 0; i < to.extents[0] * to.extents[1] * to.extents[2]; i++)
        assert_at_most(fabs(((double *)host)[i] - (i == 0 && world->rank == 0)), 1e-14);
    assert_int_equal(hg_fft3d_forward(plan, field, spectrum), HG_BAD_INPUT);
    hg_pool_release(&pool);
    hg_fft3d_destroy(plan);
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
#ifndef __SANITIZE_ADDRESS__ /* which aborts on such a request */
    bad.shape[1] = (int64_t)1 << 48;
    bad.is_real = true;
    bad.directions = HG_FFT_BACKWARD;
    assert_refused(world, &bad, NULL, HG_SYSTEM, "cannot allocate");
#endif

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

static void transforms_can_be_queued(void **state) {
    hg_assert_queued_transforms(*state, &(hg_transport_options){0});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweep_with_the_default_transport),
        cmocka_unit_test(sweep_with_the_staged_transport),
        cmocka_unit_test(awkward_shapes),
        cmocka_unit_test(long_axes_with_each_packing),
        cmocka_unit_test(long_rows_with_fused_packing),
        cmocka_unit_test(transforms_can_be_queued),
        cmocka_unit_test(long_axes_on_one_rank),
        cmocka_unit_test(threads_share_the_work),
        cmocka_unit_test(real_fields_ignore_what_is_not_hermitian),
        cmocka_unit_test(bad_problems_are_refused_on_all_ranks),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
