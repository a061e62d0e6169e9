#include "tests/batched/residuals.h"

#include <float.h>
#include <math.h>

enum { MAX_ORDER = HG_BATCHED_MAX_ORDER };

double epsilon_of(hg_scalar scalar) {
    return (hg_scalar_is_double(scalar) ? DBL_EPSILON : FLT_EPSILON) / 2;
}

wide load_scalar(hg_scalar scalar, const void *data, int64_t index) {
    if (hg_scalar_is_complex(scalar))
        return hg_scalar_is_double(scalar) ? ((const wide *)data)[index]
                                           : ((const float complex *)data)[index];
    return hg_scalar_is_double(scalar) ? ((const double *)data)[index]
                                       : ((const float *)data)[index];
}

void store_scalar(hg_scalar scalar, void *data, int64_t index, wide value) {
    if (scalar == HG_COMPLEX_DOUBLE)
        ((wide *)data)[index] = value;
    else if (scalar == HG_COMPLEX_SINGLE)
        ((float complex *)data)[index] = (float complex)value;
    else if (scalar == HG_REAL_DOUBLE)
        ((double *)data)[index] = creal(value);
    else
        ((float *)data)[index] = (float)creal(value);
}

/* Unlike fmax, keeps a NaN. */
static double largest_of(const double *values, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        if (isnan(values[i]) || values[i] > largest)
            largest = values[i];
    return largest;
}

static void add_magnitudes(double *sums, const wide *row, int count) {
    for (int j = 0; j < count; j++)
        sums[j] += cabs(row[j]);
}

static double norm_of(int n, const wide *a) {
    double sums[MAX_ORDER] = {0};
    for (ptrdiff_t i = 0; i < n; i++)
        add_magnitudes(sums, &a[i * n], n);
    return largest_of(sums, n);
}

static void subtract_multiple(wide *row, wide factor, const wide *other, int count) {
    for (int j = 0; j < count; j++)
        row[j] -= factor * other[j];
}

static double ratio_of(double residual, double norm, double roundoff) {
    return residual == 0 ? 0 : residual / norm / roundoff;
}

double lu_ratio(hg_scalar scalar, int n, const wide *a, const wide *factors, const int *pivots) {
    int sources[MAX_ORDER];
    for (int i = 0; i < n; i++)
        sources[i] = i;
    for (int k = 0; k < n; k++) {
        if (pivots[k] <= k || pivots[k] > n)
            return INFINITY;
        const int kept = sources[k];
        sources[k] = sources[pivots[k] - 1];
        sources[pivots[k] - 1] = kept;
    }
    double sums[MAX_ORDER] = {0};
    for (int i = 0; i < n; i++) {
        wide row[MAX_ORDER];
        for (int j = 0; j < n; j++)
            row[j] = a[sources[i] * n + j];
        for (int k = i; k >= 0; k--)
            subtract_multiple(&row[k], k == i ? 1 : factors[i * n + k], &factors[k * n + k], n - k);
        add_magnitudes(sums, row, n);
    }
    return ratio_of(largest_of(sums, n), norm_of(n, a), n * epsilon_of(scalar));
}

double cholesky_ratio(hg_scalar scalar, int n, const wide *a, const wide *factor) {
    double sums[MAX_ORDER] = {0};
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            wide residual = a[i * n + j];
            for (int k = j; k >= 0; k--)
                residual -= factor[i * n + k] * conj(factor[j * n + k]);
            sums[j] += cabs(residual);
            sums[i] += i == j ? 0 : cabs(residual);
        }
    }
    return ratio_of(largest_of(sums, n), norm_of(n, a), n * epsilon_of(scalar));
}

double solve_ratio(hg_scalar scalar, int n, int columns, const wide *a, const wide *b,
                   const wide *x) {
    const double norm = norm_of(n, a);
    double ratios[2] = {0}; /* the worst so far, and the latest */
    for (int j = 0; j < columns; j++) {
        double residual_norm = 0;
        double solution_norm = 0;
        for (int i = 0; i < n; i++) {
            wide residual = b[i * columns + j];
            for (int k = 0; k < n; k++)
                residual -= a[i * n + k] * x[k * columns + j];
            residual_norm += cabs(residual);
            solution_norm += cabs(x[i * columns + j]);
        }
        ratios[1] = ratio_of(residual_norm, norm * solution_norm, epsilon_of(scalar));
        ratios[0] = largest_of(ratios, 2);
    }
    return ratios[0];
}

double inverse_ratio(hg_scalar scalar, int n, const wide *a, const wide *inverse) {
    double sums[MAX_ORDER] = {0};
    for (ptrdiff_t i = 0; i < n; i++) {
        wide row[MAX_ORDER] = {0};
        row[i] = 1;
        for (ptrdiff_t k = 0; k < n; k++)
            subtract_multiple(row, inverse[i * n + k], &a[k * n], n);
        add_magnitudes(sums, row, n);
    }
    return ratio_of(largest_of(sums, n), norm_of(n, a) * norm_of(n, inverse),
                    n * epsilon_of(scalar));
}
