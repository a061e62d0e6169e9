/* Site code of the kernels in lattice/kernels/geometry.h. */
#ifndef HG_LATTICE_KERNELS_GEOMETRY_SITE_H
#define HG_LATTICE_KERNELS_GEOMETRY_SITE_H

#include "lattice/kernels/geometry.h"
#include "lattice/kernels/site.h"

HG_SITE void link_site(const hg_link_sites_args *a, int64_t site, int column, int width) {
    (void)column;
    (void)width;
    const int *local = a->brick.local;
    const int lexical = a->lexical[site];
    int *neighbours = &a->neighbours[site * HG_DIRECTIONS];
    int x[4];
    hg_coordinates(lexical, local, x);
    for (int axis = 0, stride = 1; axis < 4; stride *= local[axis++]) {
        const int span = stride * (local[axis] - 1);
        const int forward = x[axis] == local[axis] - 1 ? lexical - span : lexical + stride;
        const int backward = x[axis] == 0 ? lexical + span : lexical - stride;
        const bool flat = a->brick.global[axis] == 1;
        *neighbours++ = flat ? -1 : a->index[forward];
        *neighbours++ = flat ? -1 : a->index[backward];
    }
}
HG_SCALAR_KERNEL(hg_link_sites, hg_link_sites_args, link_site)

HG_SITE void link_slot(const hg_link_halo_args *a, int64_t slot, int column, int width) {
    (void)column;
    (void)width;
    int d = 0;
    while (slot >= a->first[d + 1])
        d++;
    a->neighbours[(int64_t)a->readers[slot] * HG_DIRECTIONS + d] = a->opposite_sites + (int)slot;
}
HG_SCALAR_KERNEL(hg_link_halo, hg_link_halo_args, link_slot)

#endif
