/* The Wilson-clover operator of docs/conventions.md. Every call is collective. */
#ifndef HG_LATTICE_WILSON_H
#define HG_LATTICE_WILSON_H

#include "lattice/gauge.h"
#include "lattice/operator.h"

typedef struct {
    double csw;
    hg_complex boundary_phase[4]; /* psi(x + L) = phase psi(x), along each axis */
    /* Cuts the first and the last time slice off from every neighbour, so that solutions vanish
     * there if their sources do, and adds cf - 1 to the diagonal on the slices next to them. */
    bool open_time;
    double cf;
} hg_wilson_parameters;

/* One parity's matrices in one precision; see lattice/kernels/wilson.h. */
typedef struct {
    void *hops, *clover, *inverse;
} hg_wilson_matrices;

typedef struct {
    hg_operator base; /* takes fields of any precision that the device has */
    hg_pool pool;
    hg_wilson_parameters parameters;
    double mass;
    hg_wilson_matrices matrices[3][2]; /* [precision][parity] */
} hg_wilson;

/* The operator keeps no reference to `gauge`. Call hg_wilson_destroy after a failure too. */
hg_status hg_wilson_create(hg_geometry *geometry, const hg_gauge *gauge,
                           const hg_wilson_parameters *parameters, double mass, hg_wilson *wilson);

/* Accepts a zeroed operator. */
void hg_wilson_destroy(hg_wilson *wilson);

/* Inverts the clover blocks anew. A singular one is HG_NUMERICAL. */
hg_status hg_wilson_set_mass(hg_wilson *wilson, double mass);

/* The lowest precision that the device has. Not collective. */
static inline hg_precision hg_lowest_precision(bool on_gpu) {
    return on_gpu ? HG_HALF : HG_SINGLE;
}

#endif
