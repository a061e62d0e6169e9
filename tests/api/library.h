/* What the tests of libhalogrid share. */
#ifndef HG_TESTS_API_LIBRARY_H
#define HG_TESTS_API_LIBRARY_H

#include "tests/support/harness.h"

#include <halogrid.h>

/* Collective. A context for the ranks and the device of `comm`. */
halogrid_context *library_open(const hg_comm *comm);

/* Fail the test unless `call` succeeds; or unless it has this status, and `cause` in its message.
 */
#define assert_works(context, call)                                                                \
    library_assert(context, call, HALOGRID_OK, "", __FILE__, __LINE__)
#define assert_fails(context, call, status, cause)                                                 \
    library_assert(context, call, status, cause, __FILE__, __LINE__)

void library_assert(const halogrid_context *context, halogrid_status status,
                    halogrid_status expected, const char *cause, const char *file, int line);

#endif
