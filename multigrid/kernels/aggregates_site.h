/* Site code of the kernel in multigrid/kernels/aggregates.h. */
#ifndef HG_MULTIGRID_KERNELS_AGGREGATES_SITE_H
#define HG_MULTIGRID_KERNELS_AGGREGATES_SITE_H

#include "lattice/kernels/site.h"
#include "multigrid/kernels/aggregates.h"

#if HG_BITS == 32

/* 2 * the site's number + its parity. */
HG_SITE int site_code(const hg_site_numbering *sites, const int x[4]) {
    return 2 * sites->index[hg_lexical(x, sites->brick.local)] +
           (sites->parities == 2 ? hg_parity(&sites->brick, x) : 0);
}

HG_SITE void list_members(const hg_list_members_args *a, int64_t aggregate, int parity, int width) {
    (void)width;
    const hg_aggregate_tables *tables = &a->tables[parity];
    const hg_brick *fine = &a->fine.brick;
    int at[4];
    int corner[4];
    int block[4];
    hg_coordinates((int)aggregate, a->counts, at);
    for (int axis = 0; axis < 4; axis++) {
        const int extent = fine->local[axis];
        corner[axis] = at[axis] * extent / a->counts[axis];
        block[axis] = (at[axis] + 1) * extent / a->counts[axis] - corner[axis];
        at[axis] += fine->origin[axis] / extent * a->counts[axis] - a->coarse.brick.origin[axis];
    }
    tables->coarse_site[aggregate] = site_code(&a->coarse, at);

    int *members = tables->members + aggregate * tables->capacity;
    int filled = 0;
    int offset[4] = {0};
    do {
        int x[4];
        unsigned faces = 0;
        for (int axis = 0; axis < 4; axis++) {
            x[axis] = corner[axis] + offset[axis];
            faces |= ((offset[axis] == block[axis] - 1 ? 1U : 0) | (offset[axis] == 0 ? 2U : 0))
                     << 2 * axis;
        }
        const int code = site_code(&a->fine, x);
        if (code % 2 == parity) {
            members[filled++] = code / 2;
            tables->aggregate_of[code / 2] = (int)aggregate;
            tables->faces[code / 2] = (unsigned char)faces;
        }
    } while (hg_next_site(offset, block));
    while (filled < tables->capacity)
        members[filled++] = -1;
}
HG_SCALAR_KERNEL(hg_list_members, hg_list_members_args, list_members)

#endif
#endif
