#include "core/tuning_cache.h"
#include "tests/support/harness.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char directory[64];

static int make_directory(void **state) {
    const hg_comm *world = *state;
    snprintf(directory, sizeof directory, "tuning-test-XXXXXX");
    if (world->rank == 0 && !mkdtemp(directory))
        return -1;
    assert_ok(world->context, hg_broadcast(world, directory, sizeof directory, 0));
    return setenv("HALOGRID_CACHE_DIR", directory, 1);
}

static glob_t list_entries(void) {
    char pattern[sizeof directory + 2];
    snprintf(pattern, sizeof pattern, "%s/*", directory);
    glob_t found = {0};
    const int result = glob(pattern, 0, NULL, &found);
    assert_true(result == 0 || result == GLOB_NOMATCH);
    return found;
}

static int remove_directory(void **state) {
    const hg_comm *world = *state;
    assert_ok(world->context, hg_agree(world, HG_OK));
    if (world->rank > 0)
        return 0;
    glob_t found = list_entries();
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
    return rmdir(directory);
}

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
    glob_t found = list_entries();
    assert_int_equal(found.gl_pathc, 1);
    FILE *file = fopen(found.gl_pathv[0], "r+");
    assert_non_null(file);
    assert_int_equal(fseek(file, -20, SEEK_END), 0); /* the value's last digit */
    assert_int_equal(fputc('5', file), '5');
    assert_int_equal(fclose(file), 0);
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
#define IN_A_NEW_CACHE(test) cmocka_unit_test_setup_teardown(test, make_directory, remove_directory)
    const struct CMUnitTest tests[] = {
        IN_A_NEW_CACHE(entries_are_kept_by_key_and_device),
        IN_A_NEW_CACHE(writers_never_expose_half_an_entry),
        IN_A_NEW_CACHE(a_damaged_entry_is_ignored_and_rebuilt),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
