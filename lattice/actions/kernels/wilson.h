/* Kernels that apply the Wilson-clover operator. Items are sites, or halo slots. */
#ifndef HG_LATTICE_ACTIONS_KERNELS_WILSON_H
#define HG_LATTICE_ACTIONS_KERNELS_WILSON_H

#include "lattice/kernels/halo.h"
#include "lattice/kernels/launch.h"

/* Complex numbers per site. A site keeps the 3 x 3 matrices of all its eight hops, with the factor
 * 1/2 and the boundary phases: a block of columns shares their cost, and would not share the
 * arithmetic of unpacking them. Each of the two clover blocks keeps its real diagonal in 3 numbers,
 * then the 15 below it, by rows. A block's rows are 2 colour + (spin & 1). */
enum { HG_HOP_NUMBERS = 72, HG_BLOCK_NUMBERS = 18, HG_CLOVER_NUMBERS = 2 * HG_BLOCK_NUMBERS };

/* With a twisted mass the blocks' inverses are not Hermitian, and are kept as [block][6][6]. */
enum { HG_FULL_CLOVER_NUMBERS = 72 };

/* Matrices in half precision interleave this many sites, as a field does its
 * columns. A warp then finds the numbers of its sites in few cache lines. */
enum { HG_INTERLEAVED_SITES = 8 };

/* Per site and column, as usually counted. */
enum { HG_HOP_FLOPS = 1320, HG_CLOVER_FLOPS = 504, HG_UNIFORM_INVERSE_FLOPS = 72 };

/* A halo site is a plain array of [3 colours][2 spins][column]. */
enum { HG_PROJECTED_COMPONENTS = 6 };

HG_INLINE int hg_below_diagonal(int row, int column) {
    return 3 + row * (row - 1) / 2 + column;
}

typedef struct {
    void *out;
    const void *in, *x, *b, *ghosts;
    const void *links, *inverse; /* no inverse: a plain hop */
    const int *neighbours;
    const unsigned char *site_filter;
    int first_site, in_sites;
    unsigned directions;
    double alpha, beta;
    hg_complex uniform_inverse; /* 1 / (d + i mu) */
    float sign;                 /* -1 for the conjugate operator */
} hg_wilson_hop_args;
HG_DECLARE_KERNEL(hg_wilson_hop_interior, hg_wilson_hop_args) /* all directions, no ghosts */
HG_DECLARE_KERNEL(hg_wilson_hop_general, hg_wilson_hop_args)
/* The same with an inverse that is stored in full. */
HG_DECLARE_KERNEL(hg_twisted_hop_interior, hg_wilson_hop_args)
HG_DECLARE_KERNEL(hg_twisted_hop_general, hg_wilson_hop_args)
/* The same with `uniform_inverse` on every site, and its conjugate for the lower two spins. */
HG_DECLARE_KERNEL(hg_uniform_hop_interior, hg_wilson_hop_args)
HG_DECLARE_KERNEL(hg_uniform_hop_general, hg_wilson_hop_args)

typedef struct {
    hg_halo_targets targets;
    const void *in;
    float sign;
} hg_wilson_pack_args;
HG_DECLARE_KERNEL(hg_wilson_pack, hg_wilson_pack_args)

/* out = (blocks + shift) in; the twisted kernel adds i mu g5 in. */
typedef struct {
    void *out;
    const void *in, *blocks;
    double shift, mu;
} hg_wilson_diagonal_args;
HG_DECLARE_KERNEL(hg_wilson_diagonal, hg_wilson_diagonal_args)
HG_DECLARE_KERNEL(hg_twisted_diagonal, hg_wilson_diagonal_args)

/* out = blocks in, or blocks^+ in, for blocks that are stored in full. `out` may be `in`. */
typedef struct {
    void *out;
    const void *in, *blocks;
    bool adjoint;
} hg_full_blocks_args;
HG_DECLARE_KERNEL(hg_apply_full_blocks, hg_full_blocks_args)

/* Rounds matrices of `numbers` per site, and puts them in their order. Items are the numbers. */
typedef struct {
    void *out;
    const hg_complex *exact;
    int numbers;
} hg_round_matrices_args;
HG_DECLARE_KERNEL(hg_round_matrices, hg_round_matrices_args)

/* In place; items are quads. */
typedef struct {
    void *field;
} hg_gamma5_args;
HG_DECLARE_KERNEL(hg_multiply_by_gamma5, hg_gamma5_args)

#endif
