/* Site code of the kernel in multigrid/kernels/gcr.h. */
#ifndef HG_MULTIGRID_KERNELS_GCR_SITE_H
#define HG_MULTIGRID_KERNELS_GCR_SITE_H

#include "lattice/fields/complex.h"
#include "lattice/kernels/site.h"
#include "multigrid/kernels/gcr.h"

#if HG_BITS == 32

HG_SITE hg_complex *factor_at(const hg_gcr_args *a, int i, int j, int column, int width) {
    return &a->factor[(i * HG_GCR_MAX_STEPS + j) * width + column];
}

HG_SITE void minimize_column(const hg_gcr_args *a, int64_t item, int column, int width) {
    (void)item;
    /* Differences of squares this much smaller than their terms are rounding noise. */
    const double resolution = 1e-6;
    const int k = a->step;
    const hg_complex *dots = a->dots + column;
    const double image2 = dots[(int64_t)(k + 1) * width].re;
    const double residual2 = dots[(int64_t)(k + 2) * width].re;

    hg_complex row[HG_GCR_MAX_STEPS];
    double new2 = image2;
    for (int j = 0; j < k; j++) {
        hg_complex sum = hg_conj(dots[(int64_t)(j + 1) * width]);
        for (int i = 0; i < j; i++)
            sum = hg_csub(sum, hg_cmul(row[i], hg_conj(*factor_at(a, j, i, column, width))));
        row[j] = hg_cscale(factor_at(a, j, j, column, width)->re, sum);
        new2 -= hg_cnorm2(row[j]);
    }
    /* A direction that adds nothing gets no weight. */
    const double inverse = new2 > resolution * image2 ? 1 / sqrt(new2) : 0;
    row[k] = hg_cmake(inverse, 0);
    for (int j = 0; j <= k; j++)
        *factor_at(a, k, j, column, width) = row[j];

    /* r is orthogonal to the earlier images, so W^H r has one entry. */
    const hg_complex gain = hg_cscale(inverse, hg_conj(dots[0]));
    hg_complex unit[HG_GCR_MAX_STEPS]; /* the unit vector that w_k adds, in terms of the w_j */
    for (int j = k; j >= 0; j--) {
        hg_complex sum = hg_cmake(j == k, 0);
        for (int i = j + 1; i <= k; i++)
            sum = hg_csub(sum, hg_cmul(hg_conj(*factor_at(a, i, j, column, width)), unit[i]));
        unit[j] = hg_cscale(factor_at(a, j, j, column, width)->re, sum);
    }
    double next2 = residual2 - hg_cnorm2(gain);
    if (next2 < resolution * residual2)
        next2 = resolution * residual2;
    if (k == 0)
        a->norms2[column] = residual2;
    a->norms2[width + column] = next2;

    /* A residual that has not even halved would give much the same direction again. The next input
     * is then that of flexible GMRES (Saad, 1993): the unit vector, less its part along r. With
     * that part left in, a preconditioner that is not linear may never get back to r. */
    const bool stagnates = inverse > 0 && !a->gains_nothing && next2 > 0.25 * residual2;
    const double rescale = next2 > 0 ? sqrt(a->norms2[column] / next2) : 0;
    const double length = sqrt(residual2);
    a->update[column] = hg_cmake(1, 0);
    a->input[column] =
        stagnates ? hg_cscale(-rescale / length, hg_conj(gain)) : hg_cmake(rescale, 0);
    for (int j = 0; j <= k; j++) {
        const hg_complex weight = hg_cmul(gain, unit[j]);
        hg_complex *solution = &a->solution[j * width + column];
        *solution = j == k ? weight : hg_cadd(*solution, weight);
        a->update[(j + 1) * width + column] = hg_cscale(-1, weight);
        a->input[(j + 1) * width + column] =
            stagnates ? hg_cscale(rescale * length, unit[j]) : hg_cscale(-rescale, weight);
    }
}
HG_SCALAR_KERNEL(hg_gcr_minimize, hg_gcr_args, minimize_column)

#endif
#endif
