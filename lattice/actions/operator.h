/* A nearest-neighbour operator D = A - H on any level: A acts on a site, and H hops.
 *
 * With K = A^-1 H, solvers work on the reduced system S x = rhs on parity 0, where S = 1 - K K
 * is the even-odd Schur complement, or S = 1 - K on a level without two parities (DeGrand and
 * Rossi, Comput. Phys. Commun. 60, 211).
 * Every call is collective, and works in the precision of its fields. */
#ifndef HG_LATTICE_ACTIONS_OPERATOR_H
#define HG_LATTICE_ACTIONS_OPERATOR_H

#include "lattice/fields/field.h"

/* out = alpha x + beta (K in + b). `in` has the parity opposite to the others'.
 * x and b are optional, and may be `out`. */
typedef struct {
    hg_field out, in, x, b;
    double alpha, beta;
    bool plain;          /* H in place of K */
    bool dagger;         /* H^+ in place of H; fine level only */
    unsigned directions; /* a bit per direction to include; 0 means all */
    /* Optional, device, per site of `out`: sites that share no bit with `directions` are skipped.
     */
    const unsigned char *site_filter;
} hg_hop;

typedef struct hg_operator hg_operator;
struct hg_operator {
    hg_geometry *geometry;
    int components;
    hg_status (*hop)(hg_operator *self, const hg_hop *hop);
    /* out = A in, or A^-1 in. Only on the fine level may `out` be `in`. */
    hg_status (*diagonal)(hg_operator *self, hg_field out, hg_field in, bool inverse);
    /* Only actions have these: out = A^+ in, and out = S^+ in as hg_reduced_apply_dagger. */
    hg_status (*diagonal_adjoint)(hg_operator *self, hg_field out, hg_field in);
    hg_status (*reduced_adjoint)(hg_operator *self, hg_field out, hg_field in, hg_field scratch);
};

/* out = D in, on whole fields. */
hg_status hg_apply(hg_operator *op, const hg_field out[2], const hg_field in[2]);

/* The part of b - D x on the parity of `residual`. */
hg_status hg_residual(hg_operator *op, hg_field residual, const hg_field b[2], const hg_field x[2]);

/* out = S in; with two parities, `out` may be `in`. In these calls `scratch` is any field of the
 * same width and precision. */
hg_status hg_reduced_apply(hg_operator *op, hg_field out, hg_field in, hg_field scratch);

/* residual = rhs - S x */
hg_status hg_reduced_residual(hg_operator *op, hg_field residual, hg_field rhs, hg_field x,
                              hg_field scratch);

/* out = S^+ in, on the fine level. */
hg_status hg_reduced_apply_dagger(hg_operator *op, hg_field out, hg_field in, hg_field scratch);

/* The right-hand side of the reduced system of D x = b. It leaves A^-1 b[1] in `scratch`. */
hg_status hg_reduce_source(hg_operator *op, hg_field rhs, const hg_field b[2], hg_field scratch);

/* Fills in x[1], given the solution x[0] of the reduced system. */
hg_status hg_complete_solution(hg_operator *op, const hg_field x[2], const hg_field b[2]);

#endif
