/* The kernels of the hop that ends with a twisted site term's inverse. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_TWISTED_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_TWISTED_SITE_H

#include "lattice/actions/kernels/hop_site.h"

HOP_KERNELS(hg_twisted_hop, FULL_BLOCKS)

#endif
