/* Site code of the kernels in lattice/kernels/contract.h. */
#ifndef HG_LATTICE_KERNELS_CONTRACT_SITE_H
#define HG_LATTICE_KERNELS_CONTRACT_SITE_H

#include "lattice/kernels/propagator_site.h"

/* One term of the two epsilon tensors. 1 + sign gt is v v^+ summed over v = e_k + sign e_(k+2). */
HG_SITE hg_complex nucleon_term(const hg_nucleon_args *a, int64_t first, const int sink[3],
                                const int source[3], double sign) {
    const hg_complex *down = colour_block(a->down + first, sink[1], source[1]);
    const hg_complex *paired = colour_block(a->up + first, sink[0], source[0]);
    const hg_complex *free_quark = colour_block(a->up + first, sink[2], source[2]);
    const hg_complex *to_pair = colour_block(a->up + first, sink[0], source[2]);
    const hg_complex *from_pair = colour_block(a->up + first, sink[2], source[0]);
    hg_complex trace = hg_cmake(0, 0);
    hg_complex left[4][2];
    hg_complex right[2][4];
    HG_UNROLL
    for (int s = 0; s < 4; s++) {
        trace = hg_cadd(trace, hg_cadd(spin_entry(free_quark, s, s),
                                       hg_cscale(sign, spin_entry(free_quark, s, s ^ 2))));
        HG_UNROLL
        for (int k = 0; k < 2; k++) {
            left[s][k] =
                hg_cadd(spin_entry(to_pair, s, k), hg_cscale(sign, spin_entry(to_pair, s, k + 2)));
            right[k][s] = hg_cadd(spin_entry(from_pair, k, s),
                                  hg_cscale(sign, spin_entry(from_pair, k + 2, s)));
        }
    }
    hg_complex sum = hg_cmake(0, 0);
    HG_UNROLL
    for (int spins = 0; spins < 16; spins++) {
        const int s = spins / 4;
        const int t = spins % 4;
        const hg_gamma *g = &a->diquark;
        const hg_complex d =
            hg_cturn(g->power[s] - g->power[t], spin_entry(down, g->column[s], g->column[t]));
        const hg_complex exchanged =
            hg_cmad(left[s][0], right[0][t], hg_cmul(left[s][1], right[1][t]));
        sum = hg_cmad(d, hg_csub(hg_cmul(spin_entry(paired, s, t), trace), exchanged), sum);
    }
    return hg_cscale(0.5, sum);
}

HG_SITE void contract_nucleon_site(const hg_nucleon_args *a, int64_t site, int parity, int width) {
    (void)width;
    hg_complex sum = hg_cmake(0, 0);
    for (int term = 0; term < 36; term++) {
        /* Permutations 0 to 2 are even, and 3 to 5 odd. */
        const int i = term / 6;
        const int j = term % 6;
        const int sink[3] = {i % 3, (i + 1 + i / 3) % 3, (i + 2 - i / 3) % 3};
        const int source[3] = {j % 3, (j + 1 + j / 3) % 3, (j + 2 - j / 3) % 3};
        const hg_complex value = nucleon_term(
            a, site * HG_PROPAGATOR_COLUMNS * HG_PROPAGATOR_COLUMNS, sink, source, parity ? -1 : 1);
        sum = i / 3 == j / 3 ? hg_cadd(sum, value) : hg_csub(sum, value);
    }
    a->densities[parity * a->volume + a->lexical[site]] =
        times_wave(&a->wave, a->lexical[site], sum);
}
HG_SCALAR_KERNEL(hg_contract_nucleon, hg_nucleon_args, contract_nucleon_site)

HG_SITE void spread_element(const hg_spread_args *a, int64_t site, int channel, int width) {
    (void)width;
    a->densities[channel * a->volume + a->lexical[site]] =
        a->propagator[site * HG_PROPAGATOR_COLUMNS * HG_PROPAGATOR_COLUMNS + a->first + channel];
}
HG_SCALAR_KERNEL(hg_spread_elements, hg_spread_args, spread_element)

HG_SITE void add_spin_product(const hg_spin_product_args *a, int64_t site, int spins, int width) {
    (void)width;
    hg_complex *density = &a->densities[spins * a->volume + a->lexical[site]];
    hg_complex sum = *density;
    for (int64_t quad = 3 * site; quad < 3 * site + 3; quad++) {
        const hg_complex *left = &a->left[(4 * quad + spins / 4) * a->left_width + a->left_first];
        const hg_complex *right =
            &a->right[(4 * quad + spins % 4) * a->right_width + a->right_first];
        for (int column = 0; column < a->count; column++)
            sum = hg_cmad(load_number(&left[column]), hg_conj(load_number(&right[column])), sum);
    }
    *density = sum;
}
HG_SCALAR_KERNEL(hg_add_spin_products, hg_spin_product_args, add_spin_product)

HG_SITE void pick_momentum(const hg_pick_args *a, int64_t item, int column, int width) {
    (void)column;
    (void)width;
    a->out[item] = a->spectrum[item / a->count * a->batch_stride + a->offsets[item % a->count]];
}
HG_SCALAR_KERNEL(hg_pick_momenta, hg_pick_args, pick_momentum)

#endif
