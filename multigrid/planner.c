#include "multigrid/planner.h"

/* Left free for the libraries' own memory. */
static const double MEMORY_MARGIN = 0.03;

hg_status hg_plan_solver(hg_context *context, const hg_grid *grid, bool on_gpu,
                         const hg_solver_request *request, hg_solver_options *options) {
    *options = (hg_solver_options){.method = request->method,
                                   .columns = request->columns,
                                   .seed = request->seed,
                                   .propagators = request->propagators,
                                   .measures_gathering = request->measures_gathering};
    if (request->method != HG_MULTIGRID && request->method != HG_AUTO_METHOD)
        return HG_OK;
    return hg_plan_multigrid(context, grid, on_gpu, &request->multigrid, &options->plan);
}

void hg_apply_fit(const hg_memory_fit *fit, hg_solver_options *options) {
    if (options->columns == 0)
        options->columns = fit->columns;
    options->recovers_by_cg = fit->recovers_by_cg;
}

static bool fits(const hg_counted_job *job, size_t bytes) {
    return (double)bytes <= (1 - MEMORY_MARGIN) * (double)job->limit;
}

static hg_status count_bytes(hg_context *context, const hg_counted_job *job, hg_memory_fit *fit) {
    hg_context counter;
    hg_context_init_counting(&counter, job->on_gpu);
    const hg_comm comm = hg_comm_pretend(&counter, job->ranks);
    const hg_status status = job->run(job->job, &comm, fit);
    const hg_device *counted = &counter.device;
    fit->bytes = job->on_gpu ? counted->peak_bytes : counted->joint_peak_bytes;
    fit->host_bytes = job->on_gpu ? counted->host_peak_bytes : 0;
    fit->fits = fits(job, fit->bytes);
    hg_context_destroy(&counter);
    return status == HG_OK ? HG_OK : hg_fail(context, status, "%s", counter.error);
}

hg_status hg_fit_memory(hg_context *context, const hg_counted_job *job, hg_memory_fit *fit) {
    static const int BATCHES[] = {12, 6, 4, 3, 2, 1};
    for (int i = 0; i < HG_COUNT_OF(BATCHES); i++) {
        if (hg_stored_width(job->on_gpu, BATCHES[i]) != BATCHES[i])
            continue;
        *fit = (hg_memory_fit){.columns = job->columns ? job->columns : BATCHES[i],
                               .recovers_by_cg = true};
        HG_TRY(count_bytes(context, job, fit));
        if (fit->fits || job->columns)
            break;
    }
    hg_memory_fit stalled = {.columns = fit->columns};
    HG_TRY(count_bytes(context, job, &stalled));
    fit->bytes_after_stall = HG_MAX(stalled.bytes, fit->bytes);
    fit->recovers_by_cg = !stalled.fits;
    return HG_OK;
}
