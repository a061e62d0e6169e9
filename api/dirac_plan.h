/* Checks the arguments of halogrid_dirac_create, and puts them in the solver's terms. */
#ifndef HG_API_DIRAC_PLAN_H
#define HG_API_DIRAC_PLAN_H

#include "api/context.h"
#include "multigrid/solver.h"

typedef struct {
    hg_grid grid;
    hg_wilson_parameters action;
    hg_solver_options solver;
} hg_dirac_plan;

/* Collective. Allocates nothing, and refuses a solver that would not fit. */
hg_status hg_plan_dirac(halogrid_context *context, const halogrid_dirac_options *options,
                        const hg_complex *links, hg_dirac_plan *plan);

/* Not collective. */
hg_status hg_check_mass(hg_context *core, double mass);

#endif
