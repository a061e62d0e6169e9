/* Site code of the kernels in lattice/kernels/contract.h. */
#ifndef HG_LATTICE_KERNELS_CONTRACT_SITE_H
#define HG_LATTICE_KERNELS_CONTRACT_SITE_H

#include "lattice/complex.h"
#include "lattice/kernels/contract.h"
#include "lattice/kernels/site.h"

HG_SITE void set_point_column(const hg_point_args *a, int64_t item, int column, int width) {
    (void)item;
    (void)width;
    a->site[(a->first_column + column) * a->stored_width + column] = hg_cmake(1, 0);
}
HG_SCALAR_KERNEL(hg_set_point, hg_point_args, set_point_column)

HG_SITE void contract_site(const hg_meson_args *a, int64_t site, int channel, int width) {
    (void)width;
    const int n = HG_PROPAGATOR_COLUMNS;
    const hg_gamma *left = &a->left[channel];
    const hg_gamma *right = &a->right[channel];
    hg_complex trace = hg_cmake(0, 0);
    for (int spins = 0; spins < 16; spins++) {
        const int sink = spins / 4;
        const int source = spins % 4;
        const hg_complex *first = &a->first[(site * n + left->column[sink]) * n + source];
        const hg_complex *second = &a->second[(site * n + sink) * n + right->column[source]];
        hg_complex sum = hg_cmake(0, 0);
        HG_UNROLL
        for (int colours = 0; colours < 9; colours++) {
            const int offset = 4 * (colours / 3 * n + colours % 3);
            sum = hg_cmad(load_number(&first[offset]), hg_conj(load_number(&second[offset])), sum);
        }
        trace = hg_cadd(trace, hg_cturn(left->power[sink] + right->power[source], sum));
    }
    a->densities[channel * a->volume + a->lexical[site]] = trace;
}
HG_SCALAR_KERNEL(hg_contract_mesons, hg_meson_args, contract_site)

HG_SITE void pick_momentum(const hg_pick_args *a, int64_t item, int column, int width) {
    (void)column;
    (void)width;
    a->out[item] = a->spectrum[item / a->count * a->batch_stride + a->offsets[item % a->count]];
}
HG_SCALAR_KERNEL(hg_pick_momenta, hg_pick_args, pick_momentum)

#endif
