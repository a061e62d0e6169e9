/* Solves the Wilson-clover equation for a block of sources, to a true residual that is checked in
 * double precision. Every call is collective. */
#ifndef HG_MULTIGRID_SOLVER_H
#define HG_MULTIGRID_SOLVER_H

#include "lattice/blas.h"
#include "lattice/wilson.h"
#include "multigrid/plan.h"

typedef enum { HG_MULTIGRID, HG_BICGSTAB, HG_CG } hg_solver_method;

typedef struct {
    hg_solver_method method;
    double tolerance; /* on |b - D x| / |b|, for each column */
    int max_iterations;
    int columns; /* solved together */
    uint64_t seed;
    hg_multigrid_plan plan; /* for HG_MULTIGRID */
    bool recovers_by_cg;    /* after its stall, since a second setup would not fit in memory */
} hg_solver_options;

enum { HG_MAX_HISTORY = 10000 };

typedef struct {
    int iterations[HG_MAX_WIDTH];
    double residuals[HG_MAX_WIDTH];
    int history_length;
    float history[HG_MAX_HISTORY]; /* the largest estimated residual after each iteration */
} hg_solve_report;

typedef struct {
    hg_wilson *wilson;
    hg_solver_options options;
    hg_pool pool;
    hg_blas blas;
    struct hg_method *method;
    hg_field rhs, residual;
} hg_solver;

/* Includes the multigrid setup, which is best done at the lightest mass. `wilson` must outlive the
 * solver, which must not move. Call hg_solver_destroy after a failure too. */
hg_status hg_solver_create(hg_wilson *wilson, const hg_solver_options *options, hg_solver *solver);

/* Accepts a zeroed solver. */
void hg_solver_destroy(hg_solver *solver);

/* Changes the operator's mass. Multigrid keeps its near-null vectors. */
hg_status hg_solver_set_mass(hg_solver *solver, double mass);

/* x = D^-1 b, on double-precision fields of `columns` columns; those that pad b must be 0.
 * A solve that stalls or runs out of iterations is HG_NUMERICAL. */
hg_status hg_solve(hg_solver *solver, const hg_field x[2], const hg_field b[2],
                   hg_solve_report *report);

#endif
