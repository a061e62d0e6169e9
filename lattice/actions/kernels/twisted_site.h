/* The kernels of the hop that ends with a twisted site term's inverse. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_TWISTED_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_TWISTED_SITE_H

#include "lattice/actions/kernels/hop_site.h"

HG_SITE void twisted_interior_site(const hg_wilson_hop_args *a, int64_t item, int column,
                                   int width) {
    hop_site(a, item, column, width, false, FULL_BLOCKS);
}
HG_SHAPED_KERNEL(hg_twisted_hop_interior, hg_wilson_hop_args, twisted_interior_site, HOP_THREADS,
                 HOP_BLOCKS)

HG_SITE void twisted_general_site(const hg_wilson_hop_args *a, int64_t item, int column,
                                  int width) {
    hop_site(a, a->first_site + item, column, width, true, FULL_BLOCKS);
}
HG_SHAPED_KERNEL(hg_twisted_hop_general, hg_wilson_hop_args, twisted_general_site, HOP_THREADS,
                 HOP_BLOCKS)

#endif
