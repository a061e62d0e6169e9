/* Cholesky and Gauss-Jordan on one matrix in place, for the precision HG_BITS. */
#ifndef HG_BATCHED_UNBLOCKED_H
#define HG_BATCHED_UNBLOCKED_H

#include "batched/batched.h"

#include <math.h>

#if HG_BITS == 32
typedef float real;
#define NAMED(name) name##_32
#else
typedef double real;
#define NAMED(name) name##_64
#endif

typedef struct {
    real re, im;
} number;

HG_SITE number get(hg_batch a, int64_t m, int i, int j) {
    const int64_t at = m * a.stride + (int64_t)i * a.leading + j;
    const number widened = {((real *)a.data)[at], 0};
    return a.scalar >= HG_COMPLEX_SINGLE ? ((number *)a.data)[at] : widened;
}

HG_SITE void put(hg_batch a, int64_t m, int i, int j, real re, real im) {
    const int64_t at = m * a.stride + (int64_t)i * a.leading + j;
    const number value = {re, im};
    if (a.scalar >= HG_COMPLEX_SINGLE)
        ((number *)a.data)[at] = value;
    else
        ((real *)a.data)[at] = re;
}

HG_SITE int cholesky_one(hg_batch a, int64_t m) {
    for (int j = 0; j < a.rows; j++) {
        real root = 0;
        for (int i = j; i < a.rows; i++) {
            number sum = get(a, m, i, j);
            for (int k = 0; k < j; k++) {
                const number x = get(a, m, i, k);
                const number y = get(a, m, j, k);
                sum.re -= x.re * y.re + x.im * y.im;
                sum.im -= x.im * y.re - x.re * y.im;
            }
            if (i == j && !(sum.re > 0))
                return j + 1;
            if (i == j)
                root = (real)sqrt(sum.re);
            put(a, m, i, j, i == j ? root : sum.re / root, i == j ? 0 : sum.im / root);
        }
    }
    return 0;
}

HG_SITE void exchange(hg_batch a, int64_t m, int i, int j, int k, int l) {
    const number x = get(a, m, i, j);
    const number y = get(a, m, k, l);
    put(a, m, i, j, y.re, y.im);
    put(a, m, k, l, x.re, x.im);
}

HG_SITE int invert_one(hg_batch a, int64_t m) {
    const int n = a.rows;
    unsigned char pivots[HG_BATCHED_MAX_ORDER];
    for (int k = 0; k < n; k++) {
        real largest = 0;
        for (int i = k; i < n; i++) {
            const real size = (real)(fabs(get(a, m, i, k).re) + fabs(get(a, m, i, k).im));
            if (size > largest) {
                largest = size;
                pivots[k] = (unsigned char)i;
            }
        }
        if (largest == 0)
            return k + 1;
        for (int j = 0; j < n; j++)
            exchange(a, m, k, j, pivots[k], j);
        const number p = {get(a, m, k, k).re / largest, get(a, m, k, k).im / largest};
        const real scale = 1 / (largest * (p.re * p.re + p.im * p.im));
        put(a, m, k, k, 1, 0);
        for (int j = 0; j < n; j++) {
            const number x = get(a, m, k, j);
            put(a, m, k, j, (x.re * p.re + x.im * p.im) * scale,
                (x.im * p.re - x.re * p.im) * scale);
        }
        for (int i = 0; i < n; i++) {
            if (i == k)
                continue;
            const number f = get(a, m, i, k);
            put(a, m, i, k, 0, 0);
            for (int j = 0; j < n; j++) {
                const number x = get(a, m, i, j);
                const number y = get(a, m, k, j);
                put(a, m, i, j, x.re - f.re * y.re + f.im * y.im, x.im - f.re * y.im - f.im * y.re);
            }
        }
    }
    for (int k = n - 1; k >= 0; k--)
        for (int i = 0; i < n; i++)
            exchange(a, m, i, k, i, pivots[k]);
    return 0;
}

#endif
