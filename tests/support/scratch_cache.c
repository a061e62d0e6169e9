#include "tests/support/scratch_cache.h"

#include <stdlib.h>
#include <unistd.h>

static char directory[64];

int hg_begin_scratch_cache(void **state) {
    const hg_comm *world = *state;
    snprintf(directory, sizeof directory, "tuning-test-XXXXXX");
    if (world->rank == 0 && !mkdtemp(directory))
        return -1;
    assert_ok(world->context, hg_broadcast(world, directory, sizeof directory, 0));
    return setenv("HALOGRID_CACHE_DIR", directory, 1);
}

glob_t hg_scratch_cache_entries(void) {
    char pattern[sizeof directory + 2];
    snprintf(pattern, sizeof pattern, "%s/*", directory);
    glob_t found = {0};
    const int result = glob(pattern, 0, NULL, &found);
    assert_true(result == 0 || result == GLOB_NOMATCH);
    return found;
}

int hg_end_scratch_cache(void **state) {
    const hg_comm *world = *state;
    assert_ok(world->context, hg_agree(world, HG_OK));
    if (world->rank > 0)
        return 0;
    glob_t found = hg_scratch_cache_entries();
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
    return rmdir(directory);
}
