/* An empty tuning cache for one test, shared by its ranks and removed afterwards. */
#ifndef HG_TESTS_SCRATCH_CACHE_H
#define HG_TESTS_SCRATCH_CACHE_H

#include "tests/support/harness.h"

#include <glob.h>

#define HG_TEST_IN_A_NEW_CACHE(test)                                                               \
    cmocka_unit_test_setup_teardown(test, hg_begin_scratch_cache, hg_end_scratch_cache)

/* Collective. */
int hg_begin_scratch_cache(void **state);
int hg_end_scratch_cache(void **state);

/* The cache's files. Free them with globfree. */
glob_t hg_scratch_cache_entries(void);

#endif
