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

/* `count` contiguous blocks of right-hand sides, one right-hand side per column. */
static inline hg_batch hg_packed_batch(void *data, hg_scalar scalar, int rows, int columns,
                                       int64_t count) {
    const hg_batch batch = {data, scalar, rows, columns, columns, (int64_t)rows * columns, count};
    return batch;
}

HG_INLINE bool hg_scalar_is_complex(hg_scalar scalar) {
    return scalar == HG_COMPLEX_SINGLE || scalar == HG_COMPLEX_DOUBLE;
}

HG_INLINE bool hg_scalar_is_double(hg_scalar scalar) {
    return scalar == HG_REAL_DOUBLE || scalar == HG_COMPLEX_DOUBLE;
}

HG_INLINE size_t hg_scalar_bytes(hg_scalar scalar) {
    return (size_t)(hg_scalar_is_complex(scalar) ? 2 : 1) * (hg_scalar_is_double(scalar) ? 8 : 4);
}

/* In all calls:
 * - `a` is square, of order 1 to HG_BATCHED_MAX_ORDER. On a GPU, data is aligned to its scalar.
 * - `b` has a's scalar, rows and count, and any number of columns. The solution replaces it.
 * - `pivots` is device memory, `order` values per matrix, with LAPACK's meaning: step k exchanged
 *   rows k and pivots[k], both counted from 1.
 * - `info` is device memory, one value per matrix, with LAPACK's meaning: 0, or the first column,
 *   counted from 1, whose pivot is zero (LU) or not positive (Cholesky). As in LAPACK, a NaN
 *   fails Cholesky, but passes through LU into the result.
 * - A matrix that fails is no failure of the call, and affects no other. Its LU factors are
 *   complete; its Cholesky factor from column `info` on, solution and inverse are meaningless. */

/* P A = L U with partial pivoting. Overwrites A with U and, below the diagonal, L. */
hg_status hg_batched_lu(hg_context *context, hg_batch a, int *pivots, int *info);

/* Solves A X = B, given the results of hg_batched_lu. */
hg_status hg_batched_lu_solve(hg_context *context, hg_batch factors, const int *pivots, hg_batch b);

/* hg_batched_lu and hg_batched_lu_solve, in one pass over memory where that is quicker. */
hg_status hg_batched_lu_and_solve(hg_context *context, hg_batch a, int *pivots, hg_batch b,
                                  int *info);

/* A = L L^H. Reads the lower triangle, and overwrites it with L. */
hg_status hg_batched_cholesky(hg_context *context, hg_batch a, int *info);

/* Solves A X = B, given the result of hg_batched_cholesky. */
hg_status hg_batched_cholesky_solve(hg_context *context, hg_batch factors, hg_batch b);

/* hg_batched_cholesky and hg_batched_cholesky_solve in one pass over memory. */
hg_status hg_batched_cholesky_and_solve(hg_context *context, hg_batch a, hg_batch b, int *info);

/* Replaces each matrix by its inverse, with partial pivoting. */
hg_status hg_batched_invert(hg_context *context, hg_batch a, int *info);

HG_END_C

#endif
