/* The kernels of the hop that ends with the inverse of a site term without clover. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_UNIFORM_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_UNIFORM_SITE_H

#include "lattice/actions/kernels/hop_site.h"

HG_SITE void uniform_interior_site(const hg_wilson_hop_args *a, int64_t item, int column,
                                   int width) {
    hop_site(a, item, column, width, false, ONE_NUMBER);
}
HG_SHAPED_KERNEL(hg_uniform_hop_interior, hg_wilson_hop_args, uniform_interior_site, HOP_THREADS,
                 HOP_BLOCKS)

HG_SITE void uniform_general_site(const hg_wilson_hop_args *a, int64_t item, int column,
                                  int width) {
    hop_site(a, a->first_site + item, column, width, true, ONE_NUMBER);
}
HG_SHAPED_KERNEL(hg_uniform_hop_general, hg_wilson_hop_args, uniform_general_site, HOP_THREADS,
                 HOP_BLOCKS)

#endif
