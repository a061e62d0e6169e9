/* Site code of the kernels in multigrid/kernels/transfer.h. */
#ifndef HG_MULTIGRID_KERNELS_TRANSFER_SITE_H
#define HG_MULTIGRID_KERNELS_TRANSFER_SITE_H

#include "lattice/fields/complex.h"
#include "multigrid/kernels/stencil_site.h"
#include "multigrid/kernels/transfer.h"

/* A coarse quad holds two vectors in both chiralities. */
HG_SITE void restrict_quad(const hg_transfer_args *a, int64_t item, int column, int width) {
    const int pairs = a->vectors / 2;
    const int64_t aggregate = item / pairs;
    const int pair = (int)(item % pairs);
    quad_sum sum;
    sum_start(&sum);
    for (int slot = 0; slot < a->tables.capacity; slot++) {
        const int64_t site = a->tables.members[aggregate * a->tables.capacity + slot];
        if (site < 0 || (a->face && !(a->tables.faces[site] & a->face)))
            continue;
        for (int64_t quad = site * a->fine_quads; quad < (site + 1) * a->fine_quads; quad++) {
            cx v[4];
            load_quad(a->fine, quad, width, column, v);
            HG_UNROLL
            for (int j = 0; j < 4; j++) {
                HG_UNROLL
                for (int i = 0; i < 2; i++)
                    sum_add(&sum, (j & 2) + i,
                            load_coef(a->basis, quad, j, a->basis_width, 2 * pair + i), v[j]);
            }
        }
    }
    cx out[4];
    sum_finish(&sum, -1, out);
    const int target = a->tables.coarse_site[aggregate];
    store_quad_as(a->coarse_precision, a->add, a->coarse[target % 2],
                  (int64_t)(target / 2) * pairs + pair, width, column, out);
}
HG_KERNEL(hg_restrict_quads, hg_transfer_args, restrict_quad)

HG_SITE void prolong_quad(const hg_transfer_args *a, int64_t quad, int column, int width) {
    const int pairs = a->vectors / 2;
    const int source = a->tables.coarse_site[a->tables.aggregate_of[quad / a->fine_quads]];
    quad_sum sum;
    sum_start(&sum);
    for (int pair = 0; pair < pairs; pair++) {
        cx v[4];
        load_quad(a->coarse[source % 2], (int64_t)(source / 2) * pairs + pair, width, column, v);
        HG_UNROLL
        for (int i = 0; i < 2; i++) {
            HG_UNROLL
            for (int j = 0; j < 4; j++)
                sum_add(&sum, j, load_coef(a->basis, quad, j, a->basis_width, 2 * pair + i),
                        v[(j & 2) + i]);
        }
    }
    cx out[4];
    cx addend[4];
    sum_finish(&sum, 1, out);
    quad_zero(addend);
    if (a->addend)
        load_quad(a->addend, quad, width, column, addend);
    HG_UNROLL
    for (int j = 0; j < 4; j++)
        out[j] = cx_axpy(a->weights[1], addend[j], cx_scale(a->weights[0], out[j]));
    store_quad(a->fine, quad, width, column, out);
}
HG_KERNEL(hg_prolong_quads, hg_transfer_args, prolong_quad)

HG_SITE void scale_chiralities_quad(const hg_chiral_args *a, int64_t quad, int column, int width) {
    cx v[4];
    load_quad(a->in, quad, width, column, v);
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        v[i] = cx_scale(a->factors[i / 2], v[i]);
    store_quad(a->out, quad, width, column, v);
}
HG_KERNEL(hg_scale_chiralities, hg_chiral_args, scale_chiralities_quad)

HG_SITE void spread_entry(const hg_spread_args *a, int64_t item, int column, int width) {
    const int order = 2 * a->vectors;
    const int code = a->coarse_site[item / order];
    const int vector = (int)(item % order) / 2;
    const int64_t row = (int64_t)(code / 2) * order + hg_coarse_component(vector, (int)(item % 2));
    const hg_complex value = a->matrix[vector * width + column];
    ((stored *)a->coarse[code % 2])[element_at(row, column, width)] =
        to_stored((real)value.re, (real)value.im);
}
HG_SCALAR_KERNEL(hg_spread_matrix, hg_spread_args, spread_entry)

#if HG_BITS == 32

typedef struct __attribute__((aligned(16))) {
    uint64_t bits[2];
} site_word;

HG_SITE void move_site_word(const hg_move_sites_args *a, int64_t item, int column, int width) {
    (void)column;
    (void)width;
    const int code = a->coarse_site[item / a->site_words];
    site_word *listed = (site_word *)a->list + item;
    site_word *kept =
        (site_word *)a->coarse[code % 2] + code / 2 * a->site_words + item % a->site_words;
    *(a->into_list ? listed : kept) = *(a->into_list ? kept : listed);
}
HG_SCALAR_KERNEL(hg_move_sites, hg_move_sites_args, move_site_word)

HG_SITE stored *gram_entry(const hg_gram_args *a, int64_t item, int row, int column, int width) {
    const int site = a->coarse_site[item / 2];
    const int64_t first = (int64_t)(site / 2) * 2 * a->vectors;
    return (stored *)a->coarse[site % 2] +
           element_at(first + hg_coarse_component(row, (int)(item % 2)), column, width);
}

HG_SITE void gather_gram_column(const hg_gram_args *a, int64_t item, int j, int width) {
    /* Above the rounding errors of the sums, so that dependent vectors still factorize. */
    const double shift = 2e-5;
    for (int i = j; i < a->vectors; i++) {
        const stored g = *gram_entry(a, item, i, j, width);
        a->gram[(item * a->vectors + i) * a->vectors + j] =
            i == j ? hg_cmake((1 + shift) * g.re, 0) : hg_cmake(g.re, g.im);
    }
}
HG_SCALAR_KERNEL(hg_gather_gram, hg_gram_args, gather_gram_column)

/* Solves L^H c = e_j in place in the coarse field. Padding columns become 0. */
HG_SITE void invert_triangle_column(const hg_gram_args *a, int64_t item, int j, int width) {
    const int64_t n = a->vectors;
    const hg_complex *l = &a->gram[item * n * n];
    double norm2 = 0;
    for (int i = a->vectors - 1; i >= 0; i--) {
        hg_complex c = hg_cmake(i == j, 0);
        if (i <= j && j < n) {
            for (int k = i + 1; k <= j; k++) {
                const stored known = *gram_entry(a, item, k, j, width);
                c = hg_cmad(hg_conj(l[k * n + i]), hg_cmake(-known.re, -known.im), c);
            }
            c = hg_cscale(1 / l[i * n + i].re, c);
            norm2 += hg_cnorm2(l[j * n + i]);
        }
        *gram_entry(a, item, i, j, width) = to_stored((real)c.re, (real)c.im);
    }
    if (j < n && hg_cnorm2(l[j * n + j]) < 0.5 * norm2)
        a->flags[0] = 1;
    if (a->info[item] != 0 || !isfinite(norm2))
        a->flags[1] = 1;
}
HG_SCALAR_KERNEL(hg_invert_triangles, hg_gram_args, invert_triangle_column)

HG_SITE void sum_gram_part(const hg_gram_sum_args *a, int64_t item, int column, int width) {
    const int row = (int)(item % a->vectors);
    hg_complex sum = hg_cmake(0, 0);
    for (int64_t aggregate = item / a->vectors; aggregate < a->aggregates; aggregate += a->parts) {
        const int code = a->coarse_site[aggregate];
        const int64_t first = (int64_t)(code / 2) * 2 * a->vectors;
        for (int chirality = 0; chirality < 2; chirality++) {
            const stored term = ((const stored *)a->coarse[code % 2])[element_at(
                first + hg_coarse_component(row, chirality), column, width)];
            sum = hg_cadd(sum, hg_cmake(term.re, term.im));
        }
    }
    a->partial[item * width + column] = sum;
}
HG_SCALAR_KERNEL(hg_sum_grams, hg_gram_sum_args, sum_gram_part)

HG_SITE void add_galerkin_entry(const hg_galerkin_args *a, int64_t item, int vector, int vectors) {
    const int order = 2 * vectors;
    const int code = a->coarse_site[item / order];
    const int parity = code % 2;
    const int64_t site = code / 2;
    const int64_t row = item % order;
    const stored value =
        ((const stored *)
             a->coarse[parity])[element_at(site * order + row, vector, a->coarse_width)];
    const int64_t entry = row * order + hg_coarse_component(vector, a->chirality);
    stored *diagonal = &a->diagonal[parity][site * order * order + entry];
    *diagonal = to_stored(diagonal->re + value.re, diagonal->im + value.im);
    if (a->direction >= 0) {
        stored *link =
            &a->links[parity][(site * HG_DIRECTIONS + a->direction) * order * order + entry];
        *link = to_stored(link->re + value.re, link->im + value.im);
    }
}
HG_SCALAR_KERNEL(hg_add_galerkin_columns, hg_galerkin_args, add_galerkin_entry)

#endif
#endif
