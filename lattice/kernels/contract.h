/* Kernels for sources and correlators, all in double precision. */
#ifndef HG_LATTICE_KERNELS_CONTRACT_H
#define HG_LATTICE_KERNELS_CONTRACT_H

#include "lattice/gamma.h"
#include "lattice/kernels/launch.h"

enum { HG_MESON_CHANNELS = 18, HG_PROPAGATOR_COLUMNS = 12 };

/* Sets the unit matrix's columns from `first_column` on. The one item is the site. */
typedef struct {
    hg_complex *site;
    int first_column, stored_width;
} hg_point_args;
HG_DECLARE_KERNEL(hg_set_point, hg_point_args)

/* densities[channel][lexical site] = tr(left S_i right S_j^+). Items are sites of one parity, and
 * the width is the channels. */
typedef struct {
    const hg_complex *first, *second;
    const int *lexical;
    hg_complex *densities;
    int64_t volume;
    hg_gamma left[HG_MESON_CHANNELS], right[HG_MESON_CHANNELS];
} hg_meson_args;
HG_DECLARE_KERNEL(hg_contract_mesons, hg_meson_args)

/* out[member][k] = spectrum[member * batch_stride + offsets[k]]; items are the pairs. */
typedef struct {
    hg_complex *out;
    const hg_complex *spectrum;
    const int64_t *offsets;
    int64_t batch_stride;
    int count;
} hg_pick_args;
HG_DECLARE_KERNEL(hg_pick_momenta, hg_pick_args)

#endif
