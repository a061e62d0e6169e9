/* Runs cmocka tests on every rank of an MPI job, on the device that the command line names. */
#ifndef HG_TESTS_HARNESS_H
#define HG_TESTS_HARNESS_H

#include "comm/comm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The whole of a test program's main: `test_x [cpu|gpu] [name pattern]`. Each test's `*state` is
 * the hg_comm of all ranks. A failure on one of several ranks aborts the job, so that none hangs.
 */
int hg_run_tests(int argc, char **argv, const struct CMUnitTest *tests, int count);

/* Fails the test, with the context's message, unless `call` returns HG_OK. */
#define assert_ok(context, call) hg_assert_ok(context, call, #call, __FILE__, __LINE__)

/* Fails the test unless `value <= limit`; NaN fails. */
#define assert_at_most(value, limit) hg_assert_at_most(value, limit, #value, __FILE__, __LINE__)

void hg_assert_ok(const hg_context *context, hg_status status, const char *call, const char *file,
                  int line);
void hg_assert_at_most(double value, double limit, const char *text, const char *file, int line);

#endif
