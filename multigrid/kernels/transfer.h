/* Kernels that go between a level and the next coarser one. */
#ifndef HG_MULTIGRID_KERNELS_TRANSFER_H
#define HG_MULTIGRID_KERNELS_TRANSFER_H

#include "multigrid/kernels/aggregates.h"
#include "multigrid/kernels/coarse.h"

typedef struct {
    void *fine, *coarse[2];
    const void *basis; /* a fine field whose first `vectors` columns are the basis */
    hg_aggregate_tables tables;
    int fine_quads, vectors, basis_width;
    unsigned face;                 /* restriction: only sites with this bit; 0 means all */
    bool add;                      /* restriction: add to `coarse` */
    hg_precision coarse_precision; /* restriction may widen its result */
    const void *addend;            /* prolongation: an optional fine field */
    float weights[2];              /* prolongation: of the coarse field, and of the addend */
} hg_transfer_args;
HG_DECLARE_KERNEL(hg_restrict_quads, hg_transfer_args) /* items are the aggregates' coarse quads */
HG_DECLARE_KERNEL(hg_prolong_quads, hg_transfer_args)  /* items are fine quads */

/* The same in 16 bits; items are aggregates. */
enum { HG_TENSOR_CORE_CAPABILITY = 80, HG_TENSOR_TRANSFER_VECTORS = 32 };
HG_BEGIN_C
HG_LAUNCHER(hg_restrict_on_tensor_cores, hg_transfer_args);
HG_LAUNCHER(hg_prolong_on_tensor_cores, hg_transfer_args);
HG_END_C

/* out = `in`, with each chirality times its factor; items are quads. */
typedef struct {
    void *out;
    const void *in;
    float factors[2];
} hg_chiral_args;
HG_DECLARE_KERNEL(hg_scale_chiralities, hg_chiral_args)

/* Makes every aggregate of a coarse field hold `matrix`, [vectors][stored column], in both
 * chiralities. Items are the aggregates' coarse rows. */
typedef struct {
    void *coarse[2];
    const int *coarse_site;
    const hg_complex *matrix;
    int vectors;
} hg_spread_args;
HG_DECLARE_KERNEL(hg_spread_matrix, hg_spread_args)

/* The rest is in single precision. */

/* Copies whole sites between the two parities of a coarse array and a packed list of them. Items
 * are the list's words of 16 bytes. */
typedef struct {
    void *coarse[2], *list;
    const int *coarse_site;
    int64_t site_words;
    bool into_list;
} hg_move_sites_args;
HG_DECLARE_KERNEL(hg_move_sites, hg_move_sites_args)

/* Cholesky QR. Items are (aggregate, chirality); `gram` is [item][vectors][vectors]. */
typedef struct {
    void *coarse[2];
    const int *coarse_site, *info;
    hg_complex *gram;
    int vectors;
    int *flags; /* set to 1: [0] where the vectors were far from orthogonal, [1] on a breakdown */
} hg_gram_args;
HG_DECLARE_KERNEL(hg_gather_gram, hg_gram_args)      /* from the restricted vectors */
HG_DECLARE_KERNEL(hg_invert_triangles, hg_gram_args) /* coarse = L^-H, with L in `gram` */

/* Sums the restricted vectors over aggregates and chiralities, which gives their Gram matrix.
 * Items are (part, row), and `partial` is [part][row][stored column]. */
typedef struct {
    const void *coarse[2];
    const int *coarse_site;
    hg_complex *partial;
    int vectors, aggregates, parts;
} hg_gram_sum_args;
HG_DECLARE_KERNEL(hg_sum_grams, hg_gram_sum_args)

/* Adds a restricted field to the columns of one chirality of the coarse diagonal, and of the link
 * in `direction` unless that is -1. Items are the rows of aggregates; the width is `vectors`. */
typedef struct {
    const void *coarse[2];
    hg_complex_float *diagonal[2], *links[2];
    const int *coarse_site;
    int coarse_width, chirality, direction;
} hg_galerkin_args;
HG_DECLARE_KERNEL(hg_add_galerkin_columns, hg_galerkin_args)

#endif
