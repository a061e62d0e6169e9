/* Site code of the kernels in lattice/kernels/wilson.h. A spinor is [colour][spin]. */
#ifndef HG_LATTICE_KERNELS_WILSON_SITE_H
#define HG_LATTICE_KERNELS_WILSON_SITE_H

#include "lattice/gamma.h"
#include "lattice/kernels/site.h"
#include "lattice/kernels/wilson.h"

/* Number `index` of a site that keeps `numbers` of them. */
HG_SITE coef site_coef(const void *data, int64_t site, int numbers, int index) {
    return load_coef(data, site * (numbers / 4) + index / 4, index % 4, 1, 0);
}

/* sum + (the entry of row `spin` of the hop's gamma matrix) v. A forward hop has 1 - gamma. */
HG_SITE cx add_gamma_entry(int direction, int spin, real sign, cx v, cx sum) {
    const int power = hg_gamma_power(direction / 2, spin) + (direction & 1 ? 0 : 2);
    const real factor = power & 2 ? -sign : sign;
    return power & 1 ? cx_axpy_i(factor, v, sum) : cx_axpy(factor, v, sum);
}

/* The upper two spins of (1 -+ gamma) psi; the lower two follow from them. */
HG_SITE void project(const void *in, int64_t site, int direction, real sign, int column, int width,
                     cx half[3][2]) {
    HG_UNROLL
    for (int colour = 0; colour < 3; colour++) {
        cx psi[4];
        load_quad(in, 3 * site + colour, width, column, psi);
        HG_UNROLL
        for (int spin = 0; spin < 2; spin++)
            half[colour][spin] = add_gamma_entry(
                direction, spin, sign, psi[hg_gamma_column(direction / 2, spin)], psi[spin]);
    }
}

HG_SITE void add_hop(const void *links, int64_t site, int direction, real sign, cx half[3][2],
                     cx sum[3][4]) {
    HG_UNROLL
    for (int row = 0; row < 3; row++) {
        HG_UNROLL
        for (int spin = 0; spin < 2; spin++) {
            cx moved = cx_zero();
            HG_UNROLL
            for (int k = 0; k < 3; k++)
                moved = cx_mad(site_coef(links, site, HG_HOP_NUMBERS, 9 * direction + 3 * row + k),
                               half[k][spin], cx_times_i(half[k][spin]), moved);
            const int lower = hg_gamma_column(direction / 2, spin);
            sum[row][spin] = cx_add(sum[row][spin], moved);
            sum[row][lower] = add_gamma_entry(direction, lower, sign, moved, sum[row][lower]);
        }
    }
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

HG_SITE void hop_site(const hg_wilson_hop_args *a, int64_t site, int column, int width,
                      bool general) {
    if (general && a->site_filter && !(a->site_filter[site] & a->directions))
        return;
    const int *neighbours =
        (const int *)__builtin_assume_aligned(&a->neighbours[site * HG_DIRECTIONS], 32);
    cx sum[3][4];
    HG_UNROLL
    for (int colour = 0; colour < 3; colour++)
        quad_zero(sum[colour]);
    HG_UNROLL
    for (int d = 0; d < HG_DIRECTIONS; d++) {
        if (general && !(a->directions >> d & 1))
            continue;
        cx half[3][2];
        if (general && neighbours[d] >= a->in_sites) {
            const int64_t first = (int64_t)(neighbours[d] - a->in_sites) * HG_PROJECTED_COMPONENTS;
            HG_UNROLL
            for (int i = 0; i < HG_PROJECTED_COMPONENTS; i++)
                half[i / 2][i % 2] = load_plain(a->ghosts, (first + i) * width + column);
        } else {
            project(a->in, neighbours[d], d, a->sign, column, width, half);
        }
        add_hop(a->links, site, d, a->sign, half, sum);
    }
    if (a->inverse)
        multiply_by_blocks(a->inverse, site, false, 0, sum);
    /* All loads go before the first store, which the compiler must assume overlaps them. */
    HG_UNROLL
    for (int colour = 0; colour < 3; colour++)
        update_quad((real)a->alpha, a->x, (real)a->beta, a->b, 3 * site + colour, width, column,
                    sum[colour]);
    HG_UNROLL
    for (int colour = 0; colour < 3; colour++)
        store_quad(a->out, 3 * site + colour, width, column, sum[colour]);
}

HG_SITE void hop_interior_site(const hg_wilson_hop_args *a, int64_t item, int column, int width) {
    hop_site(a, item, column, width, false);
}

HG_SITE void hop_general_site(const hg_wilson_hop_args *a, int64_t item, int column, int width) {
    hop_site(a, a->first_site + item, column, width, true);
}

#ifndef HOP_THREADS
#define HOP_THREADS (HG_BITS == 64 ? 192 : 384)
#define HOP_BLOCKS (HG_BITS == 32 ? 1 : 2)
#endif
HG_SHAPED_KERNEL(hg_wilson_hop_interior, hg_wilson_hop_args, hop_interior_site, HOP_THREADS,
                 HOP_BLOCKS)
HG_SHAPED_KERNEL(hg_wilson_hop_general, hg_wilson_hop_args, hop_general_site, HOP_THREADS,
                 HOP_BLOCKS)

HG_SITE void pack_slot(const hg_wilson_pack_args *a, int64_t slot, int column, int width) {
    HG_UNROLL
    for (int d = 0; d < HG_DIRECTIONS; d++) {
        if (slot < a->first[d] || slot >= a->first[d + 1])
            continue;
        cx half[3][2];
        project(a->in, a->sites[slot], d, a->sign, column, width, half);
        HG_UNROLL
        for (int i = 0; i < HG_PROJECTED_COMPONENTS; i++)
            store_plain(a->buffer, (slot * HG_PROJECTED_COMPONENTS + i) * width + column,
                        half[i / 2][i % 2]);
    }
}
HG_KERNEL(hg_wilson_pack, hg_wilson_pack_args, pack_slot)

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
