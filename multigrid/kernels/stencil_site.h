/* Site code of the coarse stencil, for the OpenMP loop and for both GPU kernels. */
#ifndef HG_MULTIGRID_KERNELS_STENCIL_SITE_H
#define HG_MULTIGRID_KERNELS_STENCIL_SITE_H

#include "lattice/kernels/site.h"
#include "multigrid/kernels/coarse.h"

/* Four sums of products u v, kept as sum Re(u) v and sum Im(u) v until the end: that is eight
 * independent chains of multiply-adds, with no shuffle among them. */
typedef struct {
    cx by_re[4], by_im[4];
} quad_sum;

HG_SITE void sum_start(quad_sum *sum) {
    quad_zero(sum->by_re);
    quad_zero(sum->by_im);
}

HG_SITE void sum_add(quad_sum *sum, int i, coef u, cx v) {
    sum->by_re[i] = cx_mad_re(u, v, sum->by_re[i]);
    sum->by_im[i] = cx_mad_im(u, v, sum->by_im[i]);
}

/* With `sign` -1, the sums are of conj(u) v. */
HG_SITE void sum_finish(const quad_sum *sum, real sign, cx out[4]) {
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = cx_axpy_i(sign, sum->by_im[i], sum->by_re[i]);
}

HG_SITE bool stencil_skips(const hg_stencil_args *a, int64_t site) {
    return a->site_filter && !(a->site_filter[site] & a->directions);
}

/* Finds the site data that a term multiplies. False if the term is left out. */
HG_SITE bool stencil_input(const hg_stencil_args *a, int64_t site, int term, int width,
                           const stored **in) {
    int64_t source = a->terms == 1 ? site : term;
    const void *data = a->in;
    if (a->neighbours) {
        source = a->neighbours[site * HG_DIRECTIONS + term];
        if (source < 0 || !(a->directions >> term & 1))
            return false;
        if (source >= a->in_sites) {
            source -= a->in_sites;
            data = a->ghosts;
        }
    }
    *in = (const stored *)data + source * a->order * width;
    return true;
}

/* Four rows of the product, over every term_parts-th term and every segments-th quad. */
HG_SITE void stencil_rows(const hg_stencil_args *a, int64_t site, int row_quad, int first_term,
                          int term_parts, int segment, int segments, int column, int width,
                          cx out[4]) {
    const int quads = a->order / 4;
    quad_sum sum;
    sum_start(&sum);
    for (int term = first_term; term < a->terms; term += term_parts) {
        const stored *in = NULL;
        if (!stencil_input(a, site, term, width, &in))
            continue;
        const stored *rows = (const stored *)a->matrices +
                             ((site * a->terms + term) * quads + row_quad) * 4 * a->order;
        for (int k = segment; k < quads; k += segments) {
            cx v[4];
            load_quad(in, k, width, column, v);
            HG_UNROLL
            for (int j = 0; j < 4; j++) {
                HG_UNROLL
                for (int i = 0; i < 4; i++)
                    sum_add(&sum, i, load_coef(rows, i * quads + k, j, 1, 0), v[j]);
            }
        }
    }
    sum_finish(&sum, 1, out);
}

HG_SITE void stencil_store(const hg_stencil_args *a, int64_t site, int row_quad, int column,
                           int width, cx value[4]) {
    const int64_t quad = site * (a->order / 4) + row_quad;
    update_quad(a->alpha, a->x, a->beta, a->b, quad, width, column, value);
    store_quad(a->out, quad, width, column, value);
}

#endif
