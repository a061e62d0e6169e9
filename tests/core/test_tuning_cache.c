#include "core/tuning_cache.h"
#include "tests/support/scratch_cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void entries_are_kept_by_key_and_device(void **state) {
    hg_context context = *((hg_comm *)*state)->context;
    int values[3] = {0, 0, 0};
    hg_tuning_store(&context, "a key", (int[]){7, -1, 2000000000}, 3);
    assert_false(hg_tuning_load(&context, "another key", values, 3));
    assert_false(hg_tuning_load(&context, "a key", values, 2));
    assert_int_equal(values[0], 0);
    assert_true(hg_tuning_load(&context, "a key", values, 3));
    assert_memory_equal(values, ((int[]){7, -1, 2000000000}), sizeof values);
    snprintf(context.device.name, sizeof context.device.name, "another device");
    assert_false(hg_tuning_load(&context, "a key", values, 3));
}

static void writers_never_expose_half_an_entry(void **state) {
    const hg_comm *world = *state;
    for (int i = 0; i < 200; i++) {
        const int own = 1000 * world->rank + i;
        int values[2];
        hg_tuning_store(world->context, "shared", (int[]){own, -own}, 2);
        assert_true(hg_tuning_load(world->context, "shared", values, 2));
        assert_int_equal(values[0], -values[1]);
    }
}

static void a_damaged_entry_is_ignored_and_rebuilt(void **state) {
    const hg_comm *world = *state;
    if (world->rank > 0)
        return;
    int value = 0;
    hg_tuning_store(world->context, "key", (int[]){1234}, 1);
    glob_t found = hg_scratch_cache_entries();
    assert_int_equal(found.gl_pathc, 1);
    const int file = open(found.gl_pathv[0], O_WRONLY);
    assert_true(file >= 0 && lseek(file, -20, SEEK_END) > 0 && /* the value's last digit */
                write(file, "5", 1) == 1 && close(file) == 0);
    assert_false(hg_tuning_load(world->context, "key", &value, 1));
    assert_int_equal(truncate(found.gl_pathv[0], 3), 0);
    assert_false(hg_tuning_load(world->context, "key", &value, 1));
    hg_tuning_store(world->context, "key", (int[]){99}, 1);
    assert_true(hg_tuning_load(world->context, "key", &value, 1));
    assert_int_equal(value, 99);

    /* A file where the directory should be. */
    assert_int_equal(setenv("HALOGRID_CACHE_DIR", found.gl_pathv[0], 1), 0);
    hg_tuning_store(world->context, "key", &value, 1);
    assert_false(hg_tuning_load(world->context, "key", &value, 1));
    globfree(&found);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        HG_TEST_IN_A_NEW_CACHE(entries_are_kept_by_key_and_device),
        HG_TEST_IN_A_NEW_CACHE(writers_never_expose_half_an_entry),
        HG_TEST_IN_A_NEW_CACHE(a_damaged_entry_is_ignored_and_rebuilt),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
