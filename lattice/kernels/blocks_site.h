/* Site code that multiplies a spinor, [colour][spin], by its two Hermitian blocks. */
#ifndef HG_LATTICE_KERNELS_BLOCKS_SITE_H
#define HG_LATTICE_KERNELS_BLOCKS_SITE_H

#include "lattice/kernels/site.h"
#include "lattice/kernels/wilson.h"

/* Number `index` of a site that keeps `numbers` of them. */
HG_SITE coef site_coef(const void *data, int64_t site, int numbers, int index) {
    return load_coef(data, site * (numbers / 4) + index / 4, index % 4, 1, 0);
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

/* 16-bit arithmetic would round the mass, by the same amount on every site. */
#ifndef HG_HALF_ARITHMETIC
HG_SITE void diagonal_site(const hg_wilson_diagonal_args *a, int64_t site, int column, int width) {
    cx psi[3][4];
    HG_UNROLL
    for (int colour = 0; colour < 3; colour++)
        load_quad(a->in, 3 * site + colour, width, column, psi[colour]);
    multiply_by_blocks(a->blocks, site, true, (real)a->shift, psi);
    HG_UNROLL
    for (int colour = 0; colour < 3; colour++)
        store_quad(a->out, 3 * site + colour, width, column, psi[colour]);
}
HG_SHAPED_KERNEL(hg_wilson_diagonal, hg_wilson_diagonal_args, diagonal_site, 192,
                 HG_BITS == 64 ? 2 : 4)
#endif

#endif
