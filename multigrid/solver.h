/* Solves the Dirac equation for a block of sources, to a true residual that is checked in double
 * precision. Every call is collective. */
#ifndef HG_MULTIGRID_SOLVER_H
#define HG_MULTIGRID_SOLVER_H

#include "lattice/actions/action.h"
#include "lattice/fields/blas.h"
#include "multigrid/plan.h"
#include "multigrid/slices.h"

typedef enum { HG_MULTIGRID, HG_BICGSTAB, HG_CG, HG_AUTO_METHOD } hg_solver_method;

/* Where the fine level's near-null vectors are kept outside the solver. */
typedef struct {
    /* Collective. Reads or writes one vector on this rank's brick, [t][z][y][x][spin][colour] in
     * host memory. */
    hg_status (*move)(void *owner, int vector, hg_complex *brick);
    void *owner;
} hg_vector_store;

/* What lasts as long as a solver. multigrid/planner.h makes it. */
typedef struct {
    hg_solver_method method;
    int columns; /* solved together */
    uint64_t seed;
    double propagators;      /* the work ahead, in sets of 12 columns; 0 if it is not known */
    hg_multigrid_plan plan;  /* for HG_MULTIGRID and HG_AUTO_METHOD */
    bool recovers_by_cg;     /* in single precision, since no safer method would fit in memory */
    hg_vector_store stored;  /* optional: multigrid reads its vectors from here, and seeks none */
    bool measures_gathering; /* see multigrid/gathering.h */
} hg_solver_options;

/* hg_solve_goal's slice_tolerance that follows from its tolerance. It lets a solution pass whose
 * slices are all within 100 times that, and otherwise takes them all to the tolerance itself. */
#define HG_AUTO_SLICE_TOLERANCE (-1.0)

/* What may change from one solve to the next. */
typedef struct {
    double tolerance; /* on |b - D x| / |b|, for each column */
    int max_iterations;
    double slice_tolerance; /* see multigrid/slices.h; 0 for no such check */
    bool starts_from_x;     /* x holds an initial guess */
} hg_solve_goal;

enum { HG_MAX_HISTORY = 10000 };

typedef struct {
    int iterations[HG_MAX_WIDTH];
    double residuals[HG_MAX_WIDTH];
    hg_solver_method method; /* that ended the solve; never HG_AUTO_METHOD */
    int history_length;
    float history[HG_MAX_HISTORY]; /* the largest estimated residual after each iteration */
} hg_solve_report;

typedef struct {
    hg_action *action;
    hg_solver_options options;
    hg_pool pool;
    hg_blas blas;
    hg_slices slices;
    hg_solver_method in_use; /* never HG_AUTO_METHOD */
    struct hg_method *method;
    hg_field rhs, residual;
    bool is_created;
} hg_solver;

/* Includes a first multigrid setup, which is best done for the lightest quark; solves improve it
 * where that pays. `action` must outlive the solver, which must not move. Call hg_solver_destroy
 * after a failure too. */
hg_status hg_solver_create(hg_action *action, const hg_solver_options *options, hg_solver *solver);

/* Accepts a zeroed solver. */
void hg_solver_destroy(hg_solver *solver);

/* Turns the solver's action into that of another quark, as hg_action_can_become allows. Multigrid
 * keeps its near-null vectors. */
hg_status hg_solver_set_quark(hg_solver *solver, const hg_action_parameters *parameters);

/* Changes to an action on the same geometry, whose links are close to the old one's. Multigrid
 * adapts its near-null vectors to them. The old action may have been destroyed already. */
hg_status hg_solver_set_action(hg_solver *solver, hg_action *action);

/* Writes the plan's number of near-null vectors, as they are now. Multigrid must be in use. */
hg_status hg_solver_save_vectors(hg_solver *solver, hg_vector_store store);

/* x = D^-1 b, on double-precision fields of `columns` columns; those that pad b must be 0.
 * A solve that stalls or runs out of iterations is HG_NUMERICAL. In a context that only counts, it
 * takes the most memory that the options allow a solve, a stall included. */
hg_status hg_solve(hg_solver *solver, const hg_solve_goal *goal, const hg_field x[2],
                   const hg_field b[2], hg_solve_report *report);

#endif
