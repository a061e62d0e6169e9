/* The kernels of the Wilson-clover hop, and of its halo. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_WILSON_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_WILSON_SITE_H

#include "lattice/actions/kernels/hop_site.h"

HOP_KERNELS(hg_wilson_hop, HERMITIAN_BLOCKS)

HG_SITE void pack_slot(const hg_wilson_pack_args *a, int64_t slot, int column, int width) {
    HG_UNROLL
    for (int d = 0; d < HG_DIRECTIONS; d++) {
        if (slot < a->targets.first[d] || slot >= a->targets.first[d + 1])
            continue;
        cx half[3][2];
        project(a->in, a->targets.sites[slot], d, a->sign, column, width, half);
        HG_UNROLL
        for (int i = 0; i < HG_PROJECTED_COMPONENTS; i++)
            store_plain(a->targets.to[d],
                        ((slot - a->targets.first[d]) * HG_PROJECTED_COMPONENTS + i) * width +
                            column,
                        half[i / 2][i % 2]);
    }
}
HG_KERNEL(hg_wilson_pack, hg_wilson_pack_args, pack_slot)

#endif
