/* How a GPU's threads share a site of a propagator that is smeared. Sixteen of them each take three
 * of its 48 colour vectors, so that they load whole cache lines. */
#ifndef HG_LATTICE_KERNELS_SMEARING_THREADS_GPU_CUH
#define HG_LATTICE_KERNELS_SMEARING_THREADS_GPU_CUH

#include "lattice/kernels/smearing_hop_site.h"

enum { SITE_THREADS = 16, OWN_VECTORS = 3, OWN_NUMBERS = 3 * OWN_VECTORS, HOPS = 6 };
enum { SITE_NUMBERS = SITE_THREADS * OWN_NUMBERS };

using number = packet<cx, 1>;

HG_SITE void store_hop(hg_su3 u, number hop[9]) {
    HG_UNROLL
    for (int i = 0; i < 9; i++)
        store_plain(hop, i, u.at[i / 3][i % 3]);
}

/* `from` is this thread's first number of a site. */
HG_SITE void add_hop(const number hop[9], const void *from, cx sum[OWN_NUMBERS]) {
    HG_UNROLL
    for (int k = 0; k < 3; k++) {
        cx v[OWN_VECTORS];
        HG_UNROLL
        for (int j = 0; j < OWN_VECTORS; j++)
            v[j] = load_plain(from, (k * OWN_VECTORS + j) * SITE_THREADS);
        HG_UNROLL
        for (int i = 0; i < OWN_NUMBERS; i++) {
            const cx u = load_plain(hop, 3 * (i / OWN_VECTORS) + k);
            sum[i] = cx_mad(u, v[i % OWN_VECTORS], cx_times_i(v[i % OWN_VECTORS]), sum[i]);
        }
    }
}

#endif
