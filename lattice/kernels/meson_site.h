/* The steps of hg_contract_mesons on one site. `spins` is 4 times the sink's plus the source's. */
#ifndef HG_LATTICE_KERNELS_MESON_SITE_H
#define HG_LATTICE_KERNELS_MESON_SITE_H

#include "lattice/kernels/propagator_site.h"

HG_SITE hg_complex sum_over_colours(const hg_meson_args *a, int64_t site, int channel, int spins) {
    const int n = HG_PROPAGATOR_COLUMNS;
    const int sink = spins / 4;
    const int source = spins % 4;
    const hg_complex *first = &a->first[(site * n + a->left[channel].column[sink]) * n + source];
    const hg_complex *second = &a->second[(site * n + sink) * n + a->right[channel].column[source]];
    hg_complex sum = hg_cmake(0, 0);
    HG_UNROLL
    for (int colours = 0; colours < 9; colours++) {
        const int offset = 4 * (colours / 3 * n + colours % 3);
        sum = hg_cmad(load_number(&first[offset]), hg_conj(load_number(&second[offset])), sum);
    }
    return sum;
}

HG_SITE hg_complex turn_product(const hg_meson_args *a, int channel, int spins, hg_complex sum) {
    return hg_cturn(a->left[channel].power[spins / 4] + a->right[channel].power[spins % 4], sum);
}

HG_SITE void store_density(const hg_meson_args *a, int64_t site, int channel, hg_complex trace) {
    a->densities[channel * a->volume + a->lexical[site]] =
        times_wave(&a->wave, a->lexical[site], trace);
}

#if !HG_GPU_COMPILER
HG_SITE void contract_site(const hg_meson_args *a, int64_t site, int channel, int width) {
    (void)width;
    hg_complex trace = hg_cmake(0, 0);
    for (int spins = 0; spins < 16; spins++)
        trace = hg_cadd(trace,
                        turn_product(a, channel, spins, sum_over_colours(a, site, channel, spins)));
    store_density(a, site, channel, trace);
}
HG_SCALAR_KERNEL(hg_contract_mesons, hg_meson_args, contract_site)
#endif

#endif
