/* Site code of the Wilson hop. A spinor is [colour][spin]. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_HOP_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_HOP_SITE_H

#include "lattice/actions/kernels/blocks_site.h"
#include "lattice/fields/gamma.h"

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

/* psi = z psi for the upper two spins, and conj(z) psi for the lower two. Rounding z would
 * shift the mass, so what that loses is added first, and the sum is rounded once. */
HG_SITE void multiply_by_number(hg_complex z, cx psi[3][4]) {
    const real lost = (real)(z.re - as_multiplier((real)z.re));
    (void)lost; /* double precision loses nothing */
    HG_UNROLL
    for (int i = 0; i < 12; i++) {
        const cx in = psi[i / 4][i % 4];
        const cx small = HG_BITS < 64 ? cx_scale(lost, in) : cx_zero();
        psi[i / 4][i % 4] =
            cx_axpy((real)z.re, in, cx_axpy_i((real)(i & 2 ? -z.im : z.im), in, small));
    }
}

/* How the inverse of the site term is given. Hermitian blocks may be absent. */
typedef enum { HERMITIAN_BLOCKS, FULL_BLOCKS, ONE_NUMBER } inverse_form;

/* `general` and `form` are constants, so each kernel holds only its own code. */
HG_SITE void hop_site(const hg_wilson_hop_args *a, int64_t site, int column, int width,
                      bool general, inverse_form form) {
    if (general && a->site_filter && !(a->site_filter[site] & a->directions))
        return;
    prefetch_site_coefs(a->links, site, HG_HOP_NUMBERS, column, width);
    if (form != ONE_NUMBER && a->inverse)
        prefetch_site_coefs(a->inverse, site,
                            form == FULL_BLOCKS ? HG_FULL_CLOVER_NUMBERS : HG_CLOVER_NUMBERS,
                            column, width);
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
    if (form == ONE_NUMBER)
        multiply_by_number(a->uniform_inverse, sum);
    else if (form == FULL_BLOCKS)
        multiply_by_full_blocks(a->inverse, site, false, sum);
    else if (a->inverse)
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

/* By timing on an H200: many resident warps pay for a few spilled registers. */
enum { HOP_THREADS = 192, HOP_BLOCKS = HG_BITS == 16 ? 6 : HG_BITS == 32 ? 4 : 2 };

/* Defines the kernels <name>_interior and <name>_general. */
#define HOP_KERNELS(name, form)                                                                    \
    HG_SITE void interior_site(const hg_wilson_hop_args *a, int64_t item, int column, int width) { \
        hop_site(a, item, column, width, false, form);                                             \
    }                                                                                              \
    HG_SITE void general_site(const hg_wilson_hop_args *a, int64_t item, int column, int width) {  \
        hop_site(a, a->first_site + item, column, width, true, form);                              \
    }                                                                                              \
    HG_SHAPED_KERNEL(name##_interior, hg_wilson_hop_args, interior_site, HOP_THREADS, HOP_BLOCKS)  \
    HG_SHAPED_KERNEL(name##_general, hg_wilson_hop_args, general_site, HOP_THREADS, HOP_BLOCKS)

#endif
