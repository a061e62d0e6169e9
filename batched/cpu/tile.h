/* A thread's working copy of matrices, with real and imaginary parts in separate vectors. The lanes
 * of a vector run either across the batch, one matrix each, or along a row of a single matrix.
 * `across` is a constant wherever these functions are inlined, so each layout gets its own code. */
#ifndef HG_BATCHED_CPU_TILE_H
#define HG_BATCHED_CPU_TILE_H

#include "batched/cpu/vectors.h"

typedef struct {
    bool across;
    numbers *data;
    int pitch; /* vectors per row */
} tile;

HG_SITE int matrices_in(tile t) {
    return t.across ? LANES : 1;
}

HG_SITE int columns_per_vector(tile t) {
    return t.across ? 1 : LANES;
}

/* The vector of a row that holds column j. */
HG_SITE int vector_of(tile t, int j) {
    return t.across ? j : (int)((unsigned)j / LANES);
}

HG_SITE int lane_of(tile t, int matrix, int j) {
    return t.across ? matrix : (int)((unsigned)j % LANES);
}

HG_SITE numbers *row_of(tile t, int i) {
    return t.data + (ptrdiff_t)i * t.pitch;
}

/* Element (i, j) of each matrix; of a single matrix, in every lane. */
HG_SITE numbers get(tile t, int i, int j) {
    const numbers *x = &row_of(t, i)[vector_of(t, j)];
    if (t.across)
        return from_parts(x->part[RE], x->part[IM]);
    return from_parts(broadcast(x->part[RE][lane_of(t, 0, j)]),
                      broadcast(x->part[IM][lane_of(t, 0, j)]));
}

/* Part by part, since compilers copy a whole structure in half-width pieces. */
HG_SITE void assign(numbers *to, numbers value) {
    to->part[IM] = value.part[IM];
    to->part[RE] = value.part[RE];
}

HG_SITE void set(tile t, int i, int j, numbers value) {
    numbers *x = &row_of(t, i)[vector_of(t, j)];
    if (t.across) {
        assign(x, value);
        return;
    }
    x->part[IM][lane_of(t, 0, j)] = value.part[IM][0];
    x->part[RE][lane_of(t, 0, j)] = value.part[RE][0];
}

/* Subtracts `factor` times `other` from vectors `first` to `last` of `row`. */
HG_SITE void subtract_multiple(numbers *row, numbers factor, const numbers *other, int first,
                               int last) {
    for (int v = first; v <= last; v++)
        assign(&row[v], minus_product(row[v], factor, other[v]));
}

/* Exchanges, in each matrix, row k with the row that the matrix's lane of `others` names. */
HG_SITE void exchange_rows(tile t, int k, integers others) {
    numbers *const upper = row_of(t, k);
    for (int matrix = 0; matrix < matrices_in(t); matrix++) {
        numbers *const lower = row_of(t, (int)others[matrix]);
        if (lower == upper)
            continue;
        const integers moves = t.across ? others == others[matrix] : others == others[0];
        /* The lanes that name the same row are done together. */
        others = where(moves, (integers){0} + k, others);
        for (int v = 0; v < t.pitch; v++) {
            for (int part = 0; part < PARTS; part++) {
                const integers up = (integers)upper[v].part[part];
                const integers down = (integers)lower[v].part[part];
                const integers change = (up ^ down) & moves;
                upper[v].part[part] = (reals)(up ^ change);
                lower[v].part[part] = (reals)(down ^ change);
            }
        }
    }
}

/* Row i of matrix `index`, from column `first` on. */
HG_SITE real *user_row(const hg_batch *batch, int64_t index, int i, int first) {
    return (real *)batch->data +
           (index * batch->stride + (int64_t)i * batch->leading + first) * PARTS;
}

/* Fills the first `count` columns of row i from `from`, which has a row for each matrix. */
HG_SITE void read_row(tile t, int i, int count, real *const from[LANES]) {
    numbers *const row = row_of(t, i);
    const int whole = t.across ? count : count / LANES;
    for (int v = 0; v < whole; v++) {
        for (int part = 0; part < PARTS; part++) {
            reals x = {0};
            HG_UNROLL
            for (int lane = 0; lane < LANES; lane++)
                x[lane] = t.across ? from[lane][v * PARTS + part]
                                   : from[0][(v * LANES + lane) * PARTS + part];
            row[v].part[part] = x;
        }
    }
    if (t.across || count % LANES == 0)
        return;
    assign(&row[whole], from_real(broadcast(0)));
    for (int j = whole * LANES; j < count; j++)
        for (int part = 0; part < PARTS; part++)
            row[whole].part[part][j % LANES] = from[0][j * PARTS + part];
}

/* Column j of the tile goes to column `columns[j]`, or with NULL, to column j. */
HG_SITE void write_row(tile t, int i, int count, int matrix, const int *columns, real *to) {
    const numbers *const row = row_of(t, i);
    for (int j = 0; j < count; j++)
        for (int part = 0; part < PARTS; part++)
            to[(columns ? columns[j] : j) * PARTS + part] =
                row[vector_of(t, j)].part[part][lane_of(t, matrix, j)];
}

#endif
