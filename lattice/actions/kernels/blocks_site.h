/* Site code that multiplies a spinor, [colour][spin], by the two blocks of a site term. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_BLOCKS_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_BLOCKS_SITE_H

#include "lattice/actions/kernels/wilson.h"
#include "lattice/kernels/site.h"

#if HG_GPU_COMPILER && HG_BITS == 16
enum { SITE_GROUP = HG_INTERLEAVED_SITES };
#else
enum { SITE_GROUP = 1 };
#endif

/* Number `index` of a site that keeps `numbers` of them. */
HG_SITE coef site_coef(const void *data, int64_t site, int numbers, int index) {
    const int64_t group = (int64_t)((uint64_t)site / SITE_GROUP);
    return load_coef(data, group * (numbers / 4) + index / 4, index % 4, SITE_GROUP,
                     (int)((uint64_t)site % SITE_GROUP));
}

/* The threads of a group of sites start to fetch its numbers into the cache, 64 bytes each. That
 * pays only in 16 bits, and where they are enough to cover the hop's matrices. */
HG_SITE void prefetch_site_coefs(const void *data, int64_t site, int numbers, int column,
                                 int width) {
#if HG_GPU_COMPILER && HG_BITS == 16
    enum { NUMBERS_PER_THREAD = 64 / sizeof(stored) };
    const int thread = (int)((uint64_t)site % SITE_GROUP) * width + column;
    const int64_t first = (int64_t)((uint64_t)site / SITE_GROUP) * SITE_GROUP * numbers;
    if (thread * NUMBERS_PER_THREAD < SITE_GROUP * numbers &&
        width * NUMBERS_PER_THREAD >= HG_HOP_NUMBERS)
        hg_prefetch((const stored *)data + first + thread * NUMBERS_PER_THREAD);
#else
    (void)data, (void)site, (void)numbers, (void)column, (void)width;
#endif
}

/* psi = (blocks + shift) psi */
HG_SITE void multiply_by_blocks(const void *blocks, int64_t site, bool shifted, real shift,
                                cx psi[3][4]) {
    HG_UNROLL
    for (int chirality = 0; chirality < 2; chirality++) {
        const int first = chirality * HG_BLOCK_NUMBERS;
        cx in[6];
        cx out[6];
        HG_UNROLL
        for (int i = 0; i < 6; i++) {
            in[i] = psi[i / 2][2 * chirality + i % 2];
            const coef diagonal = site_coef(blocks, site, HG_CLOVER_NUMBERS, first + i / 2);
            const cx start = shifted ? cx_scale(shift, in[i]) : cx_zero();
            out[i] = i % 2 ? cx_mad_im(diagonal, in[i], start) : cx_mad_re(diagonal, in[i], start);
        }
        HG_UNROLL
        for (int i = 1; i < 6; i++) {
            HG_UNROLL
            for (int j = 0; j < i; j++) {
                const coef u =
                    site_coef(blocks, site, HG_CLOVER_NUMBERS, first + hg_below_diagonal(i, j));
                out[i] = cx_mad(u, in[j], cx_times_i(in[j]), out[i]);
                out[j] = cx_mad_conj(u, in[i], cx_times_i(in[i]), out[j]);
            }
        }
        HG_UNROLL
        for (int i = 0; i < 6; i++)
            psi[i / 2][2 * chirality + i % 2] = out[i];
    }
}

/* psi = blocks psi, or their adjoint times psi, for blocks that are stored in full. */
HG_SITE void multiply_by_full_blocks(const void *blocks, int64_t site, bool adjoint, cx psi[3][4]) {
    HG_UNROLL
    for (int chirality = 0; chirality < 2; chirality++) {
        cx in[6];
        cx out[6];
        HG_UNROLL
        for (int i = 0; i < 6; i++) {
            in[i] = psi[i / 2][2 * chirality + i % 2];
            out[i] = cx_zero();
        }
        HG_UNROLL
        for (int n = 0; n < 36; n++) {
            const int i = n / 6;
            const int j = n % 6;
            const coef u = site_coef(blocks, site, HG_FULL_CLOVER_NUMBERS, 36 * chirality + n);
            if (adjoint)
                out[j] = cx_mad_conj(u, in[i], cx_times_i(in[i]), out[j]);
            else
                out[i] = cx_mad(u, in[j], cx_times_i(in[j]), out[i]);
        }
        HG_UNROLL
        for (int i = 0; i < 6; i++)
            psi[i / 2][2 * chirality + i % 2] = out[i];
    }
}

#endif
