/* Kernels that fill the table of neighbours of lattice/fields/geometry.h, for one parity. */
#ifndef HG_LATTICE_KERNELS_GEOMETRY_H
#define HG_LATTICE_KERNELS_GEOMETRY_H

#include "lattice/fields/coordinates.h"
#include "lattice/kernels/launch.h"

/* As if the brick were periodic. Items are sites. */
typedef struct {
    int *neighbours;
    const int *lexical, *index;
    hg_brick brick;
} hg_link_sites_args;
HG_DECLARE_KERNEL(hg_link_sites, hg_link_sites_args)

/* Redirects the hops that leave the brick. Items are halo slots. */
typedef struct {
    int *neighbours;
    const int *readers; /* the site whose neighbour each slot holds */
    int first[HG_DIRECTIONS + 1], opposite_sites;
} hg_link_halo_args;
HG_DECLARE_KERNEL(hg_link_halo, hg_link_halo_args)

#endif
