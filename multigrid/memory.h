/* Estimates of a rank's device memory, in bytes, without allocating. Nothing here is collective. */
#ifndef HG_MULTIGRID_MEMORY_H
#define HG_MULTIGRID_MEMORY_H

#include "multigrid/solver.h"

/* The fine geometry, the operator and the solver. */
typedef struct {
    double setting_up; /* the peak within hg_solver_create */
    double solving;    /* from then on */
} hg_solver_memory;

hg_solver_memory hg_estimate_solver(const hg_grid *grid, bool on_gpu,
                                    const hg_solver_options *options);

/* The peak of a multigrid solver that stalls, and is set up a second time. */
double hg_estimate_recovery(const hg_grid *grid, bool on_gpu, const hg_solver_options *options);

#endif
