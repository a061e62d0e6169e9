/* Runs jobs as `halogrid run` does, but many in one process, in a scratch directory. Every call is
 * collective, and fails the test on an error. */
#ifndef HG_TESTS_SCENE_H
#define HG_TESTS_SCENE_H

#include "tests/faults/inject.h"
#include "tests/support/harness.h"

typedef struct {
    const char *config;  /* its result is out.h5, or for an ensemble, the last is out2.h5 */
    const char *answer;  /* a dataset of the result */
    const char *earlier; /* optional: the config of a run before, whose files stay */
    bool overwrite;
    hg_status status; /* without a fault */
} scene;

/* For cmocka's setup and teardown. */
int enter_scratch_directory(void **state);
int leave_scratch_directory(void **state);

/* Not collective. */
void write_file(const char *name, const void *bytes, size_t size);

/* Runs the job again and again, with the fault at each occasion in turn: on the first rank, on the
 * last, and on all. It must then give the right answer, or else status 4 with one message that
 * holds `cause`, the earlier result untouched and no file left over. Without HALOGRID_LONG_TESTS,
 * only every `stride`th of those runs is made, or with HALOGRID_SWEEP_RUNS still fewer. */
void sweep(const hg_comm *world, const scene *job, fault_kind kind, const char *cause, int stride);

#endif
