/* Kernels of Gaussian smearing, in double precision. A site of a field is [colour][spin][column],
 * where a colour vector has one spin. A halo site is the same. */
#ifndef HG_LATTICE_KERNELS_SMEARING_H
#define HG_LATTICE_KERNELS_SMEARING_H

#include "lattice/kernels/gauge.h"
#include "lattice/kernels/halo.h"

/* The sites of one parity that are to be smeared: `count` from `first` on, or with `sites` those
 * entries of it. The neighbours have the other parity. */
typedef struct {
    void *out;
    const void *in;
    const int *sites, *lexical, *neighbours;
    int first, count, own_sites;
} hg_smear_part;

/* out = (1 - 6 weight) in + weight (the six spatial hops of `in`). Items are the sites of the
 * parts, which take turns in runs of 2^run_bits; so what one reads, the other finds in the cache.
 */
typedef struct {
    hg_links links;
    hg_smear_part parts[2];
    const void *ghosts; /* only where the run is so long that the first part has all items */
    int run_bits;
    double weight;
    hg_complex link_phase[3];     /* on every forward link */
    hg_complex boundary_phase[3]; /* also on those that leave the lattice */
} hg_smear_args;
HG_DECLARE_KERNEL(hg_smear_spinors, hg_smear_args)
HG_DECLARE_KERNEL(hg_smear_propagator, hg_smear_args) /* 12 columns of spinors, on a GPU only */
HG_DECLARE_KERNEL(hg_smear_colour_vectors, hg_smear_args)

/* On a GPU, a quicker way to smear all sites of a propagator, where no spatial axis is split and
 * each has at least the side of a square. The parts of `step` are the parities. */
enum { HG_SMEARED_SIDE = 4 };
typedef struct {
    hg_smear_args step;
    const int *index;         /* as in hg_geometry */
    hg_complex *square_links; /* a copy of the spatial links, by squares in x and y */
} hg_smear_planes_args;

HG_INLINE int64_t hg_count_square_slots(const int local[4]) {
    return (int64_t)HG_CEIL_DIV(local[0], HG_SMEARED_SIDE) *
           HG_CEIL_DIV(local[1], HG_SMEARED_SIDE) * HG_SMEARED_SIDE * HG_SMEARED_SIDE * local[2] *
           local[3];
}

HG_BEGIN_C
/* Fills `square_links`, with 3 HG_LINK_NUMBERS numbers for each slot. Sets `*suits` to whether this
 * GPU can then run hg_smear_planes, which takes one step. */
hg_status hg_prepare_smearing_planes(hg_context *context, const hg_smear_planes_args *args,
                                     bool *suits);
hg_status hg_smear_planes(hg_context *context, const hg_smear_planes_args *args);
HG_END_C

/* Items are the halo slots of the spatial directions. Only sites whose lexical numbers lie from
 * `first_lexical` to before `end_lexical` are packed. */
typedef struct {
    hg_halo_targets targets;
    const void *in;
    const int *lexical;
    int components, first_lexical, end_lexical;
} hg_smear_pack_args;
HG_DECLARE_KERNEL(hg_smear_pack, hg_smear_pack_args)

#endif
