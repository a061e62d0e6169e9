/* The ratios of LAPACK's test suite (xGET01, xPOT01, xGET02, xGET03): a residual in the 1-norm over
 * what rounding explains. Matrices are packed by rows, and widened to complex double. */
#ifndef HG_TESTS_BATCHED_RESIDUALS_H
#define HG_TESTS_BATCHED_RESIDUALS_H

#include "batched/batched.h"

#include <complex.h>

/* LAPACK accepts ratios up to this. */
#define RATIO_LIMIT 30.0

typedef double complex wide;

/* The unit roundoff. */
double epsilon_of(hg_scalar scalar);

/* Scalar number `index` of `data`. A real type drops the imaginary part. */
wide load_scalar(hg_scalar scalar, const void *data, int64_t index);
void store_scalar(hg_scalar scalar, void *data, int64_t index, wide value);

/* Infinite if a pivot is out of range. */
double lu_ratio(hg_scalar scalar, int n, const wide *a, const wide *factors, const int *pivots);

/* Reads the lower triangle of `factor`. */
double cholesky_ratio(hg_scalar scalar, int n, const wide *a, const wide *factor);

/* The worst of the columns. */
double solve_ratio(hg_scalar scalar, int n, int columns, const wide *a, const wide *b,
                   const wide *x);

double inverse_ratio(hg_scalar scalar, int n, const wide *a, const wide *inverse);

#endif
