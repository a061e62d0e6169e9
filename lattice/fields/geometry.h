/* The sites of one rank on one level: their parities, order, neighbours and halos.
 *
 * Sites are split by parity if every global extent is even or 1. Otherwise they all count as
 * parity 0. Within a parity, sites that need no halo come first, and both groups are in an order
 * that keeps neighbours in cache. */
#ifndef HG_LATTICE_FIELDS_GEOMETRY_H
#define HG_LATTICE_FIELDS_GEOMETRY_H

#include "comm/exchange.h"
#include "comm/grid.h"
#include "core/device/pool.h"
#include "lattice/fields/coordinates.h"

/* Halo traffic for fields of one parity. Slots first[d] to first[d + 1] serve hops in direction d.
 */
typedef struct {
    int send_first[HG_DIRECTIONS + 1], receive_first[HG_DIRECTIONS + 1];
    int *send_sites; /* device: the site that fills each send slot */
} hg_halo;

typedef struct {
    const hg_comm *comm;
    hg_context *context;
    hg_pool pool;
    hg_grid grid;
    int level; /* of multigrid, for the counts of work */
    hg_brick brick;
    unsigned split_directions; /* a bit per direction that leaves the rank */
    int parities;              /* 2, or 1 */
    int sites[2], interior[2];
    int *index;        /* host: each lexical site's number within its parity */
    int *device_index; /* device: the same */
    int *lexical[2];   /* device: the reverse */
    /* Device, [site][direction]: a site of the opposite parity; from that parity's site count up,
     * a halo slot; -1 along an axis of extent 1. */
    int *neighbours[2];
    hg_halo halo[2];
    struct hg_cached_exchange *exchanges;
} hg_geometry;

/* Collective. A `grid` of one rank on a larger `comm` makes a level that every rank holds whole.
 * Call hg_geometry_destroy after a failure too. */
hg_status hg_geometry_create(const hg_comm *comm, const hg_grid *grid, hg_geometry *geometry);

/* Collective. Accepts a zeroed geometry. */
void hg_geometry_destroy(hg_geometry *geometry);

/* Collective. The exchange for fields of `parity` that send `site_bytes` per halo site. It is made
 * at its first use, and the geometry owns it. */
hg_status hg_geometry_exchange(hg_geometry *geometry, int parity, size_t site_bytes,
                               hg_exchange **exchange);

/* The rest is not collective. */

hg_brick hg_brick_of(const hg_grid *grid);

/* 2 if a lattice of these extents can be split into even and odd sites, else 1. */
int hg_count_parities(const int global[4]);

/* The parity of the neighbours of sites of `parity`. */
static inline int hg_opposite(const hg_geometry *geometry, int parity) {
    return geometry->parities - 1 - parity;
}

static inline int hg_site_parity(const hg_geometry *geometry, const int x[4]) {
    return geometry->parities == 2 ? hg_parity(&geometry->brick, x) : 0;
}

static inline int hg_site_index(const hg_geometry *geometry, const int x[4]) {
    return geometry->index[hg_lexical(x, geometry->grid.local)];
}

#endif
