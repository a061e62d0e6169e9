#include "comm/grid.h"
#include "core/device/device.h"
#include "core/device/pool.h"
#include "core/device/spares.h"
#include "core/random.h"
#include "core/timers.h"
#include "tests/support/harness.h"

#include <string.h>

/* The known answer for a zero key and counter, from the Random123 distribution. */
static void philox_matches_the_published_vector(void **state) {
    (void)state;
    hg_random stream = {{0, 0}, {0, 0, 0, 0}};
    const uint32_t expected[4] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    uint32_t bits[4];
    hg_random_bits(&stream, bits);
    assert_memory_equal(bits, expected, sizeof bits);
}

static void an_impossible_allocation_is_an_error(void **state) {
    hg_context *context = ((hg_comm *)*state)->context;
    hg_pool pool = {.context = context};
    double *values = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, values, 1000));
    assert_int_equal(context->device.bytes_in_use, 8000);
    assert_int_equal(HG_ALLOCATE(&pool, HG_DEVICE, values, SIZE_MAX / 2), HG_SYSTEM);
    assert_non_null(strstr(context->error, "cannot allocate"));
    hg_pool_release(&pool);
    assert_int_equal(context->device.bytes_in_use, 0);
}

static void spares_are_used_again_and_never_raise_the_peak(void **state) {
    enum { SMALL = 1 << 24, LARGE = 3 * SMALL };
    hg_context *context = ((hg_comm *)*state)->context;
    const hg_device *device = &context->device;
    if (!device->is_gpu)
        skip();
    hg_pool pool = {.context = context};
    char *first = NULL;
    char *second = NULL;
    hg_keep_spares(context, true);
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, first, LARGE));
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, first, SMALL));
    hg_pool_release(&pool);
    assert_int_equal(device->spare_bytes, LARGE + SMALL);
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, second, SMALL));
    assert_ptr_equal(second, first);
    assert_int_equal(device->spare_bytes, LARGE);
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, second, 2 * SMALL));
    assert_int_equal(device->spare_bytes, 0);
    hg_pool_release(&pool);
    hg_keep_spares(context, false);
    assert_int_equal(device->spare_bytes, 0);
}

static void timers_nest(void **state) {
    hg_context *context = ((hg_comm *)*state)->context;
    for (int i = 0; i < 2; i++) {
        assert_ok(context, hg_timer_start(context, "outer"));
        assert_ok(context, hg_timer_add(context, "inner", 3, 0.25));
        assert_ok(context, hg_timer_stop(context));
    }
    int count = 0;
    const hg_timer *timers = hg_timers(context, &count);
    assert_int_equal(count, 2);
    assert_int_equal(timers[1].calls, 6);
    assert_true(hg_timer_seconds(context, "outer/inner") == 0.5);
    assert_int_equal(hg_timer_stop(context), HG_SYSTEM);
}

/* There are more phases than a GPU's timers have events. */
static void phases_take_the_time_of_their_work(void **state) {
    enum { CALLS = 400, BYTES = 1 << 16 };
    hg_context *context = ((hg_comm *)*state)->context;
    hg_pool pool = {.context = context};
    char *memory = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, memory, BYTES));
    hg_timers_clear(context);
    const double start = hg_now();
    assert_ok(context, hg_timer_start(context, "all"));
    for (int i = 0; i < 2 * CALLS; i++) {
        assert_ok(context, hg_timer_start(context, i % 2 ? "/aside" : "part"));
        assert_ok(context, hg_zero(context, memory, BYTES));
        assert_ok(context, hg_timer_stop(context));
    }
    assert_ok(context, hg_timer_stop(context));
    int count = 0;
    const hg_timer *timers = hg_timers(context, &count);
    assert_int_equal(count, 3);
    assert_true(timers[0].calls == 1 && timers[1].calls == CALLS && timers[2].calls == CALLS);
    assert_true(timers[1].seconds > 0 && timers[2].seconds > 0);
    assert_at_most(timers[1].seconds, timers[0].seconds);
    assert_at_most(timers[0].seconds + timers[2].seconds, 1.05 * (hg_now() - start));
    hg_pool_release(&pool);
}

static void one_ranks_failure_reaches_all(void **state) {
    const hg_comm *world = *state;
    const hg_status own = world->rank == world->size - 1
                              ? hg_fail(world->context, HG_NUMERICAL, "on the last rank")
                              : HG_OK;
    assert_int_equal(hg_agree(world, own), HG_NUMERICAL);
    assert_string_equal(world->context->error, "on the last rank");
}

static void process_grids_divide_the_lattice(void **state) {
    hg_context *context = ((hg_comm *)*state)->context;
    hg_grid grid;
    assert_ok(context, hg_grid_create(context, (int[]){32, 32, 32, 64}, NULL, 4, 3, &grid));
    assert_memory_equal(grid.ranks, ((int[]){1, 1, 1, 4}), sizeof grid.ranks);
    assert_int_equal(grid.origin[3], 48);
    assert_int_equal(hg_grid_neighbour(&grid, 3, 1), 0);
    assert_ok(context, hg_grid_create(context, (int[]){6, 6, 6, 6}, NULL, 16, 0, &grid));
    assert_int_equal(hg_volume(grid.local), 81);

    assert_int_equal(hg_grid_create(context, (int[]){4, 4, 4, 8}, NULL, 3, 0, &grid), HG_BAD_INPUT);
    assert_non_null(strstr(context->error, "Use 2 or 4 ranks"));
    assert_int_equal(hg_grid_create(context, (int[]){4, 4, 4, 8}, (int[]){4, 1, 1, 1}, 4, 0, &grid),
                     HG_BAD_INPUT);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_matches_the_published_vector),
        cmocka_unit_test(an_impossible_allocation_is_an_error),
        cmocka_unit_test(spares_are_used_again_and_never_raise_the_peak),
        cmocka_unit_test(timers_nest),
        cmocka_unit_test(phases_take_the_time_of_their_work),
        cmocka_unit_test(one_ranks_failure_reaches_all),
        cmocka_unit_test(process_grids_divide_the_lattice),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
