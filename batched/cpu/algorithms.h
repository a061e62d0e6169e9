/* The factorizations and solves on a tile of order n. Each returns or takes one value per lane. */
#ifndef HG_BATCHED_CPU_ALGORITHMS_H
#define HG_BATCHED_CPU_ALGORITHMS_H

#include "batched/cpu/tile.h"

/* Keeps the first failure of each lane. */
HG_SITE integers with_failure(integers info, int k, integers has_failed) {
    return info | (has_failed & (info == 0) & (k + 1));
}

/* The first of the largest elements of column k, from the diagonal down. */
HG_SITE integers find_pivots(tile a, int n, int k) {
    integers rows = (integers){0} + k;
    integers candidate = rows;
    integers largest = magnitude_bits(get(a, k, k));
    for (int i = k + 1; i < n; i++) {
        const integers size = magnitude_bits(get(a, i, k));
        candidate += 1;
        rows = where(size > largest, candidate, rows);
        largest = where(size > largest, size, largest);
    }
    return rows;
}

/* Finds the pivot of column k, records it, and moves its row to the diagonal. */
HG_SITE divisor take_pivot(tile a, int n, int k, integers *pivots, integers *info) {
    pivots[k] = find_pivots(a, n, k);
    exchange_rows(a, k, pivots[k]);
    *info = with_failure(*info, k, magnitude_bits(get(a, k, k)) == 0);
    return divisor_of(get(a, k, k));
}

/* The three factorizations return LAPACK's info, and may use row n of the tile as a spare. */
HG_SITE integers factor_lu(tile a, int n, integers *pivots) {
    integers info = {0};
    for (int k = 0; k < n; k++) {
        const divisor pivot = take_pivot(a, n, k, pivots, &info);
        const int first = vector_of(a, k + 1);
        const numbers *above = row_of(a, k);
        if (!a.across) {
            /* Finished columns may share the first vector, and must not change. */
            for (int v = first; v < a.pitch; v++)
                assign(&row_of(a, n)[v], above[v]);
            for (int j = first * LANES; j <= k; j++)
                set(a, n, j, from_real(broadcast(0)));
            above = row_of(a, n);
        }
        for (int i = k + 1; i < n; i++) {
            const numbers multiplier = divided(get(a, i, k), pivot);
            subtract_multiple(row_of(a, i), multiplier, above, first, a.pitch - 1);
            set(a, i, k, multiplier);
        }
    }
    return info;
}

/* Gauss-Jordan. The result is the inverse of P A, whose columns are in the order of the pivots. */
HG_SITE integers invert(tile a, int n, integers *pivots) {
    integers info = {0};
    for (int k = 0; k < n; k++) {
        const divisor pivot = take_pivot(a, n, k, pivots, &info);
        numbers *const above = row_of(a, k);
        set(a, k, k, from_real(broadcast(1)));
        for (int v = 0; v < a.pitch; v++)
            assign(&above[v], divided(above[v], pivot));
        const numbers minus_reciprocal = negated(get(a, k, k));
        for (int i = 0; i < n; i++) {
            if (i == k)
                continue;
            const numbers multiplier = get(a, i, k);
            subtract_multiple(row_of(a, i), multiplier, above, 0, a.pitch - 1);
            set(a, i, k, product(multiplier, minus_reciprocal));
        }
    }
    return info;
}

HG_SITE integers factor_cholesky(tile a, int n) {
    integers info = {0};
    for (int k = 0; k < n; k++) {
        const reals diagonal = get(a, k, k).part[RE];
        const integers is_positive = diagonal > 0;
        info = with_failure(info, k, ~is_positive);
        const reals root =
            square_root((reals)where(is_positive, (integers)diagonal, (integers)broadcast(1)));
        const reals reciprocal = 1 / root;
        set(a, k, k, from_real((reals)where(is_positive, (integers)root, (integers)diagonal)));
        /* Finished columns may share the first vector, and must not change. */
        const int first = vector_of(a, k + 1);
        for (int j = first * columns_per_vector(a); j <= k; j++)
            set(a, n, j, from_real(broadcast(0)));
        for (int i = k + 1; i < n; i++)
            set(a, n, i, conjugate(scaled(get(a, i, k), reciprocal)));
        for (int i = k + 1; i < n; i++) {
            const numbers multiplier = conjugate(get(a, n, i));
            subtract_multiple(row_of(a, i), multiplier, row_of(a, n), first, vector_of(a, i));
            set(a, i, k, multiplier);
        }
    }
    return info;
}

/* `x` is one vector wide. */
HG_SITE void solve_lu(tile a, int n, const integers *pivots, tile x) {
    for (int k = 0; k < n; k++)
        exchange_rows(x, k, pivots[k]);
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            subtract_multiple(row_of(x, i), get(a, i, k), row_of(x, k), 0, 0);
    for (int k = n - 1; k >= 0; k--) {
        assign(row_of(x, k), divided(*row_of(x, k), divisor_of(get(a, k, k))));
        for (int i = k - 1; i >= 0; i--)
            subtract_multiple(row_of(x, i), get(a, i, k), row_of(x, k), 0, 0);
    }
}

HG_SITE void solve_cholesky(tile a, int n, tile x) {
    for (int k = 0; k < n; k++) {
        assign(row_of(x, k), scaled(*row_of(x, k), 1 / get(a, k, k).part[RE]));
        for (int i = k + 1; i < n; i++)
            subtract_multiple(row_of(x, i), get(a, i, k), row_of(x, k), 0, 0);
    }
    for (int k = n - 1; k >= 0; k--) {
        assign(row_of(x, k), scaled(*row_of(x, k), 1 / get(a, k, k).part[RE]));
        for (int i = k - 1; i >= 0; i--)
            subtract_multiple(row_of(x, i), conjugate(get(a, k, i)), row_of(x, k), 0, 0);
    }
}

#endif
