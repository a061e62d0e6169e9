/* The one planner of solvers, for the program and the library: from what a user asked for to
 * options that fit in memory. Nothing here is collective, or needs MPI or the device. */
#ifndef HG_MULTIGRID_PLANNER_H
#define HG_MULTIGRID_PLANNER_H

#include "multigrid/solver.h"

typedef struct {
    hg_solver_method method;
    int columns; /* 0 for the widest batch that fits */
    uint64_t seed;
    double propagators; /* the work ahead, in sets of 12 columns; 0 if it is not known */
    hg_multigrid_request multigrid;
    bool measures_gathering;
} hg_solver_request;

/* Chooses all but what depends on memory. A request that cannot be met is HG_BAD_INPUT. */
hg_status hg_plan_solver(hg_context *context, const hg_grid *grid, bool on_gpu,
                         const hg_solver_request *request, hg_solver_options *options);

/* The choices that depend on memory, and the bytes that a rank takes with them. */
typedef struct {
    int columns;
    bool recovers_by_cg;
    bool fits;
    size_t bytes;             /* the peak on the GPU, or on a CPU that of all memory */
    size_t host_bytes;        /* the peak on the host beside a GPU; 0 on a CPU */
    size_t bytes_after_stall; /* what a second multigrid setup would raise `bytes` to */
} hg_memory_fit;

typedef struct {
    /* Does the caller's real work, with solvers whose options went through hg_apply_fit, and frees
     * it all. `comm` is from hg_comm_pretend, and its context only counts. */
    hg_status (*run)(void *job, const hg_comm *comm, const hg_memory_fit *fit);
    void *job;
    bool on_gpu;
    int ranks;
    int columns;  /* 0 for the widest batch that fits */
    size_t limit; /* the memory that is free for a rank */
} hg_counted_job;

/* Counts the job's memory with narrower and narrower batches, until one fits. If none does, `fit`
 * describes the narrowest. */
hg_status hg_fit_memory(hg_context *context, const hg_counted_job *job, hg_memory_fit *fit);

/* Puts the choices into options from hg_plan_solver. A batch that was asked for stays. */
void hg_apply_fit(const hg_memory_fit *fit, hg_solver_options *options);

#endif
