/* Site code of the kernels in lattice/kernels/smearing.h. */
#ifndef HG_LATTICE_KERNELS_SMEARING_SITE_H
#define HG_LATTICE_KERNELS_SMEARING_SITE_H

#include "lattice/kernels/smearing_hop_site.h"

typedef struct {
    const hg_smear_part *own, *other; /* `own` is NULL for an item that fills up a run */
    int64_t site;
} smeared_site;

HG_SITE smeared_site find_smeared_site(const hg_smear_args *a, int64_t item) {
    const int64_t run = item >> a->run_bits;
    const int64_t index = item - ((run - run / 2) << a->run_bits);
    const hg_smear_part *own = &a->parts[run % 2];
    smeared_site s = {NULL, &a->parts[1 - run % 2], 0};
    if (index < own->count) {
        s.own = own;
        s.site = own->sites ? own->sites[own->first + index] : own->first + index;
    }
    return s;
}

/* The array that holds the neighbour in direction `d`, and in `*index` its place there. */
HG_SITE const void *find_smeared_neighbour(const hg_smear_args *a, smeared_site s, int d,
                                           int64_t *index) {
    const int neighbour = s.own->neighbours[s.site * HG_DIRECTIONS + d];
    const bool is_ghost = neighbour >= s.other->own_sites;
    *index = is_ghost ? neighbour - s.other->own_sites : neighbour;
    return is_ghost ? a->ghosts : s.other->in;
}

HG_SITE void smear_site(const hg_smear_args *a, int64_t item, int column, int width, int spins) {
    const smeared_site s = find_smeared_site(a, item);
    const hg_smear_part *own = s.own;
    const int64_t site = s.site;
    if (!own)
        return;
    const position p = position_of(&a->links, own->lexical[site]);
    const int rows = 3 * spins;
    cx sum[12];
    HG_UNROLL
    for (int row = 0; row < rows; row++)
        sum[row] =
            cx_scale(1 - 6 * a->weight, load_plain(own->in, (site * rows + row) * width + column));
    HG_UNROLL
    for (int d = 0; d < 6; d++) {
        const hg_su3 u = smearing_hop(a, p, d / 2, hg_direction_step(d));
        int64_t neighbour = 0;
        const void *from = find_smeared_neighbour(a, s, d, &neighbour);
        const int64_t first = neighbour * rows;
        HG_UNROLL
        for (int row = 0; row < rows; row++) {
            const cx v = load_plain(from, (first + row) * width + column);
            HG_UNROLL
            for (int colour = 0; colour < 3; colour++) {
                cx *target = &sum[colour * spins + row % spins];
                *target = cx_mad(u.at[colour][row / spins], v, cx_times_i(v), *target);
            }
        }
    }
    HG_UNROLL
    for (int row = 0; row < rows; row++)
        store_plain(own->out, (site * rows + row) * width + column, sum[row]);
}

HG_SITE void smear_spinor(const hg_smear_args *a, int64_t item, int column, int width) {
    smear_site(a, item, column, width, 4);
}
HG_SHAPED_KERNEL(hg_smear_spinors, hg_smear_args, smear_spinor, 192, 2)

HG_SITE void smear_colour_vector(const hg_smear_args *a, int64_t item, int column, int width) {
    smear_site(a, item, column, width, 1);
}
HG_KERNEL(hg_smear_colour_vectors, hg_smear_args, smear_colour_vector)

HG_SITE void pack_smeared_slot(const hg_smear_pack_args *a, int64_t slot, int column, int width) {
    const int64_t site = a->targets.sites[slot];
    if (a->lexical[site] < a->first_lexical || a->lexical[site] >= a->end_lexical)
        return;
    int d = 0;
    while (slot >= a->targets.first[d + 1])
        d++;
    for (int row = 0; row < a->components; row++)
        store_plain(a->targets.to[d],
                    ((slot - a->targets.first[d]) * a->components + row) * width + column,
                    load_plain(a->in, (site * a->components + row) * width + column));
}
HG_KERNEL(hg_smear_pack, hg_smear_pack_args, pack_smeared_slot)

#endif
