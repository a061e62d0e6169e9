/* The kernels of the hop that ends with the inverse of a site term without clover. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_UNIFORM_SITE_H
#define HG_LATTICE_ACTIONS_KERNELS_UNIFORM_SITE_H

#include "lattice/actions/kernels/hop_site.h"

HOP_KERNELS(hg_uniform_hop, ONE_NUMBER)

#endif
