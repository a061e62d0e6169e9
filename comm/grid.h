/* A 4-D lattice cut into equal bricks, one per rank. Axes are x y z t. Nothing is collective. */
#ifndef HG_COMM_GRID_H
#define HG_COMM_GRID_H

#include "core/context.h"

typedef struct {
    int global[4]; /* the lattice's extents */
    int ranks[4];  /* the process grid; x varies fastest with the rank */
    int local[4];  /* this rank's extents */
    int origin[4]; /* global coordinates of this rank's first site */
} hg_grid;

/* Describes the brick of `rank`. `ranks` is the process grid, or NULL to choose the one with the
 * least halo among those whose bricks coarsen well. Local extents may be odd, down to 2. A grid
 * that cannot work is HG_BAD_INPUT, with rank counts that can. */
hg_status hg_grid_create(hg_context *context, const int global[4], const int ranks[4],
                         int rank_count, int rank, hg_grid *grid);

/* The rank one step along `axis`; `step` is 1 or -1, and the grid is periodic. */
int hg_grid_neighbour(const hg_grid *grid, int axis, int step);

static inline int64_t hg_volume(const int extents[4]) {
    return (int64_t)extents[0] * extents[1] * extents[2] * extents[3];
}

#endif
