/* The levels of multigrid. A level's near-null vectors, cut into aggregates and chiralities and
 * made orthonormal there, are the columns of P; the next level's operator is P^+ D P (Babich et
 * al., 2010). Every call is collective. */
#ifndef HG_MULTIGRID_SETUP_HIERARCHY_H
#define HG_MULTIGRID_SETUP_HIERARCHY_H

#include "multigrid/cycle/coarse.h"
#include "multigrid/cycle/polynomial.h"
#include "multigrid/cycle/transfer.h"
#include "multigrid/plan.h"

typedef struct {
    hg_operator *op;
    hg_spectrum spectrum; /* on levels that are smoothed */

    /* Coarse levels only. */
    hg_geometry geometry;
    hg_coarse coarse;
    void *dense_inverse; /* where the plan says so */

    /* Towards the next level. The reduced system needs the basis on parity 0 only. */
    hg_aggregates aggregates;
    hg_field basis;
    hg_field coordinates[2]; /* of the near-null vectors in the basis: fields of the next level */
} hg_level;

typedef struct {
    hg_pool pool;
    hg_multigrid_plan plan;
    hg_blas *blas;
    uint64_t seed;
    double twisted_mass; /* of the fine operator */
    double extra_twist;  /* that the coarse levels have beyond it */
    bool may_stop;       /* the setup may end with HG_STOPPED, after which it is of no use */
    bool has_vectors;    /* on the fine level; a setup that fails may leave the ones before */
    hg_level level[HG_MAX_LEVELS];
} hg_hierarchy;

/* Allocates the levels, which multigrid/setup/setup.h fills. The hierarchy must not move. Call
 * hg_hierarchy_destroy after a failure too. */
hg_status hg_hierarchy_create(hg_operator *fine, const hg_multigrid_plan *plan, hg_blas *blas,
                              uint64_t seed, hg_hierarchy *hierarchy);

/* Accepts a zeroed hierarchy. */
void hg_hierarchy_destroy(hg_hierarchy *hierarchy);

/* Makes a level's basis and the next level's operator from near-null vectors, which are given on
 * parity 0 and overwritten. */
hg_status hg_coarsen(hg_hierarchy *hierarchy, int index, hg_field vectors);

/* The vectors that hg_coarsen was last given. */
hg_status hg_recall_vectors(const hg_level *level, hg_field vectors);

/* Follows a shift of the fine operator's diagonal, keeping the bases. */
hg_status hg_hierarchy_shift(hg_hierarchy *hierarchy, const hg_complex shift[2]);

/* Sets `extra_twist`, which later setups keep. It bounds what the cycle magnifies any mode by. */
hg_status hg_hierarchy_twist(hg_hierarchy *hierarchy, double extra_twist);

/* Brings a level's `spectrum` up to date with its operator. */
hg_status hg_probe_level(hg_hierarchy *hierarchy, int index);

#endif
