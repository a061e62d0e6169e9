/* Factorizations of many small dense matrices in device memory. Calls are queued on the context's
 * stream and do not wait for it. Nothing here is collective. */
#ifndef HG_BATCHED_BATCHED_H
#define HG_BATCHED_BATCHED_H

#include "core/context.h"

HG_BEGIN_C

enum { HG_BATCHED_MAX_ORDER = 128 };

typedef enum { HG_REAL_SINGLE, HG_REAL_DOUBLE, HG_COMPLEX_SINGLE, HG_COMPLEX_DOUBLE } hg_scalar;

/* Row-major, as C and numpy store them: element (i, j) of matrix m is
 * data[m * stride + i * leading + j], counted in scalars. */
typedef struct {
    void *data;
    hg_scalar scalar;
    int rows, columns, leading;
    int64_t stride, count;
} hg_batch;

/* `count` contiguous square matrices. */
static inline hg_batch hg_square_batch(void *data, hg_scalar scalar, int order, int64_t count) {
    const hg_batch batch = {data, scalar, order, order, order, (int64_t)order * order, count};
    return batch;
}

/* In all calls `info` is device memory, one value per matrix, with LAPACK's meaning. A matrix
 * that fails is no failure of the call. */

/* A = L L^H. Reads the lower triangle, and overwrites it with L. */
hg_status hg_batched_cholesky(hg_context *context, hg_batch a, int *info);

/* Replaces each matrix by its inverse, with partial pivoting. */
hg_status hg_batched_invert(hg_context *context, hg_batch a, int *info);

HG_END_C

#endif
