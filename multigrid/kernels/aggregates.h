/* The tables that say which fine sites form an aggregate, and the kernel that fills them. */
#ifndef HG_MULTIGRID_KERNELS_AGGREGATES_H
#define HG_MULTIGRID_KERNELS_AGGREGATES_H

#include "lattice/fields/coordinates.h"
#include "lattice/kernels/launch.h"

/* For one fine parity, in device memory. */
typedef struct {
    int *members;         /* [aggregate][capacity] fine sites, padded with -1 */
    int *aggregate_of;    /* per fine site */
    unsigned char *faces; /* per fine site: a bit per direction that leaves its aggregate */
    int *coarse_site;     /* per aggregate: 2 * its site number + its parity */
    int capacity;
} hg_aggregate_tables;

/* The sites of a level, as in lattice/fields/geometry.h. */
typedef struct {
    hg_brick brick;
    const int *index;
    int parities;
} hg_site_numbering;

/* Items are aggregates, of which a rank has `counts` along the axes. The width is the number of
 * fine parities. */
typedef struct {
    hg_aggregate_tables tables[2];
    hg_site_numbering fine, coarse;
    int counts[4];
} hg_list_members_args;
HG_DECLARE_KERNEL(hg_list_members, hg_list_members_args)

#endif
