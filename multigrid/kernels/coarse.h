/* Kernels for the dense matrices of coarse levels. Matrices are row-major and of one order. */
#ifndef HG_MULTIGRID_KERNELS_COARSE_H
#define HG_MULTIGRID_KERNELS_COARSE_H

#include "lattice/kernels/halo.h"
#include "lattice/kernels/launch.h"

/* The component of a coarse site that belongs to a near-null vector and a chirality. */
HG_INLINE int hg_coarse_component(int vector, int chirality) {
    return vector / 2 * 4 + 2 * chirality + vector % 2;
}

/* How the GPU spreads a site's product over threads, beyond one per column (Clark et al., SC16). */
typedef struct {
    int tensor_cores; /* 16-bit only; they take no segments */
    int split_rows;   /* a thread per four rows, or on tensor cores a warp per sixteen */
    int term_parts;   /* 1, 2, 4 or 8; summed in shared memory */
    int segments;     /* of each dot product: 1, 2 or 4; summed by warp shuffles */
    int reads_early;  /* tensor cores only, in place of the above; see hg_early_stencil */
} hg_stencil_shape;

/* out[s] = alpha x[s] + beta (sum_t matrices[s][t] in[n(s, t)] + b[s]); items are sites.
 * Without `neighbours`, n(s, t) is s if there is one term, and t if there are more. */
typedef struct {
    void *out;
    const void *in, *x, *b, *ghosts, *matrices;
    const float *row_scales; /* with these, the matrices are those of hg_narrow_links */
    const int *neighbours;
    const unsigned char *site_filter;
    int first_site, in_sites, order, terms;
    unsigned directions;
    float alpha, beta;
    hg_stencil_shape shape;
} hg_stencil_args;
HG_DECLARE_KERNEL(hg_stencil, hg_stencil_args)

/* Items are the quads of halo slots, which are laid out like sites. */
typedef struct {
    hg_halo_targets targets;
    const void *in;
    int quads;
} hg_coarse_pack_args;
HG_DECLARE_KERNEL(hg_coarse_pack, hg_coarse_pack_args)

/* c[m] = factor a[m / a_repeats] b[m % b_count], or c[m] += it; a and b are in single precision.
 * Items are groups of four rows, and the width is the order. */
typedef struct {
    void *c;
    const void *a, *b;
    int64_t a_repeats, b_count;
    float factor;
    bool add;
    hg_precision c_precision;
} hg_product_args;
HG_DECLARE_KERNEL(hg_multiply_matrices, hg_product_args)

/* Items are single-precision matrices, and the width is their order. */
typedef struct {
    hg_complex_float *matrices;
    hg_complex shift[2]; /* by chirality */
} hg_shift_args;
HG_DECLARE_KERNEL(hg_shift_diagonals, hg_shift_args)

/* A dense matrix is [site][site] blocks, in single precision. Items are the rows of a field whose
 * width is its number of components, or the rows of one column of blocks. */
typedef struct {
    void *field;
    hg_complex_float *dense;
    int sites, site;
} hg_dense_args;
HG_DECLARE_KERNEL(hg_set_unit_columns, hg_dense_args)   /* field = the identity's columns */
HG_DECLARE_KERNEL(hg_store_dense_column, hg_dense_args) /* dense[:][site] = field */
/* Swaps dense[:][site] for the identity's columns, and leaves it in `field` as plain blocks. */
HG_DECLARE_KERNEL(hg_take_dense_column, hg_dense_args)

/* Rounds 16-bit links to 8-bit integers, with a scale for each row of a site's eight matrices. The
 * order is 48 or 64, and only tensor cores read the result. Items are sites. */
typedef struct {
    void *narrow;
    float *row_scales;
    const void *links;
    int order;
} hg_narrow_links_args;

enum { HG_EARLY_STENCIL_ORDER = 48 };

HG_BEGIN_C
HG_LAUNCHER(hg_narrow_links, hg_narrow_links_args);
HG_LAUNCHER(hg_stencil_on_tensor_cores, hg_stencil_args);
/* For that order, one term or a hop's eight, and no filter. It reads the matrices and the
 * neighbours before the work queued ahead of it has ended, so that work must not write them. */
HG_LAUNCHER(hg_early_stencil, hg_stencil_args);
HG_END_C

#endif
