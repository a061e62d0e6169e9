/* Kernels that treat each time slice of a double-precision spinor field on its own. */
#ifndef HG_MULTIGRID_KERNELS_SLICES_H
#define HG_MULTIGRID_KERNELS_SLICES_H

#include "lattice/kernels/launch.h"

typedef struct {
    hg_complex *field;
    const int *lexical;
    int sites, slice_sites, times; /* all local */
    int parts;
    double *values;
} hg_slices_args;
/* Items are parts, which add their sites' squared norms to values[part][t][column]. */
HG_DECLARE_KERNEL(hg_add_slice_norms, hg_slices_args)
/* Items are sites, which are multiplied by values[t][column]. */
HG_DECLARE_KERNEL(hg_scale_slices, hg_slices_args)

#endif
