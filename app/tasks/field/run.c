#include "app/tasks/field/job.h"

#include "core/device/device.h"
#include "core/timers.h"

#include <inttypes.h>
#include <string.h>

/* For /input and the process grid. */
static void note_choices(hg_job *job, const hg_fft3d_choices *chosen) {
    hg_config *config = job->config;
    job->process_grid[0] = chosen->pencil_rows;
    job->process_grid[1] = job->ranks / chosen->pencil_rows;
    job->process_grid_axes = 2;
    if (config->fft.layout == HG_FFT_ANY_LAYOUT)
        hg_config_chose(config, &config->fft.layout, "%s",
                        chosen->layout == HG_FFT_SLAB ? "slab" : "pencil");
    if (hg_only_counts(job->context)) /* the rest depends on the machine */
        return;
    if (config->fft.chunks == 0)
        hg_config_chose(config, &config->fft.chunks, "%d", chosen->chunks);
    if (config->fft.transport == HG_TRANSPORT_AUTO && chosen->transport.kind != HG_TRANSPORT_AUTO)
        hg_config_chose(config, &config->fft.transport, "%s",
                        hg_transport_name(chosen->transport.kind));
}

static void release_solvers(void *data) {
    hg_field_solvers *solvers = data;
    if (!solvers)
        return;
    hg_poisson_destroy(solvers->poisson);
    hg_fft3d_destroy(solvers->fft);
    hg_pool_release(&solvers->pool);
}

/* The keys are the same for all snapshots, so only the arrays can differ. */
static bool serves(const hg_field_solvers *solvers, const hg_fft3d_problem *problem) {
    const hg_fft3d_problem *own = &solvers->problem;
    return memcmp(own->shape, problem->shape, sizeof own->shape) == 0 &&
           memcmp(own->kinds, problem->kinds, sizeof own->kinds) == 0 &&
           own->batch == problem->batch && own->precision == problem->precision &&
           own->is_real == problem->is_real;
}

static hg_status plan_transform(hg_field_run *run) {
    hg_job *job = run->job;
    const hg_fft3d_problem *problem = &run->plan->problem;
    if (run->solvers && serves(run->solvers, problem))
        return HG_OK;
    release_solvers(run->solvers);
    run->solvers = NULL;
    hg_pool pool = {.context = job->context};
    const hg_status allocated = HG_ALLOCATE(&pool, HG_HOST, run->solvers, 1);
    if (run->solvers)
        *run->solvers = (hg_field_solvers){.pool = pool, .problem = *problem};
    HG_TRY(hg_agree(job->comm, allocated));
    const hg_fft_keys *keys = &job->config->fft;
    const hg_fft3d_choices fixed = {
        .layout = (hg_fft3d_layout)keys->layout,
        .chunks = keys->chunks,
        .transport = {.kind = (hg_transport_kind)keys->transport, .rails = keys->rails}};
    return run->solvers ? hg_fft3d_create_tuned(job->comm, problem, &fixed, keys->tuning_seconds,
                                                &run->solvers->fft, &run->solvers->tuning)
                        : allocated;
}

hg_status hg_separate_output(hg_field_run *run) {
    return hg_agree(run->job->comm, HG_ALLOCATE(&run->job->pool, HG_DEVICE, run->output,
                                                hg_fft3d_buffer_bytes(run->solvers->fft)));
}

static hg_status allocate_copies(hg_field_run *run) {
    hg_pool *pool = &run->job->pool;
    const size_t bytes = hg_fft3d_buffer_bytes(run->solvers->fft);
    if (run->job->config->fft.repeat > 1 && run->output == run->input)
        HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, run->kept_input, bytes));
    /* Counting maps host arrays, and no host could map one for a field that no GPU holds. */
    const size_t on_host = hg_only_counts(pool->context) ? HG_MIN(bytes, (size_t)1 << 42) : bytes;
    if (pool->context->device.is_gpu)
        HG_TRY(HG_ALLOCATE(pool, HG_HOST, run->host, on_host));
    return run->plan->problem.batch > 1 ? HG_ALLOCATE(pool, HG_HOST, run->reordered, on_host)
                                        : HG_OK;
}

static hg_status prepare(hg_field_run *run, const hg_field_task *task) {
    hg_job *job = run->job;
    HG_TRY(plan_transform(run));
    const hg_fft3d_choices chosen = hg_fft3d_chosen(run->solvers->fft);
    note_choices(job, &chosen);
    HG_TRY(hg_agree(job->comm, HG_ALLOCATE(&job->pool, HG_DEVICE, run->input,
                                           hg_fft3d_buffer_bytes(run->solvers->fft))));
    run->output = run->input;
    HG_TRY(task->prepare(run));
    return hg_agree(job->comm, allocate_copies(run));
}

static hg_status time_once(hg_field_run *run, const hg_field_task *task) {
    hg_context *context = run->job->context;
    const hg_fft3d *fft = run->solvers->fft;
    if (run->kept_input)
        HG_TRY(hg_copy(context, run->input, run->kept_input, hg_fft3d_buffer_bytes(fft)));
    /* Agreeing also makes the ranks start together. */
    HG_TRY(hg_agree(run->job->comm, hg_synchronize(context)));
    const hg_fft3d_traffic before = hg_fft3d_traffic_so_far(fft);
    HG_TRY(hg_timer_start(context, "fft"));
    HG_TRY(task->compute(run));
    const hg_fft3d_traffic after = hg_fft3d_traffic_so_far(fft);
    run->traffic.bytes_sent = after.bytes_sent - before.bytes_sent;
    run->traffic.messages = after.messages - before.messages;
    return hg_timer_stop(context);
}

static void log_field(const hg_field_run *run) {
    const hg_fft3d_problem *problem = &run->plan->problem;
    char first[32] = "";
    char components[48] = "";
    if (run->plan->axes == 3)
        snprintf(first, sizeof first, "%" PRId64 " x ", problem->shape[0]);
    if (run->plan->components)
        snprintf(components, sizeof components, ", %" PRId64 " components", problem->batch);
    hg_log(run->job->context, "field: %s%" PRId64 " x %" PRId64 "%s, %s, %s precision", first,
           problem->shape[1], problem->shape[2], components, problem->is_real ? "real" : "complex",
           problem->precision == HG_DOUBLE ? "double" : "single");
}

static hg_status run_phases(hg_field_run *run, const hg_field_task *task) {
    hg_job *job = run->job;
    log_field(run);
    HG_TIMED(job->context, "plan", prepare(run, task));
    HG_TRY(hg_record_fft_choices(run));
    HG_TIMED(job->context, "read", hg_load_field(run));
    if (run->kept_input)
        HG_TRY(hg_copy(job->context, run->kept_input, run->input,
                       hg_fft3d_buffer_bytes(run->solvers->fft)));
    /* Whoever repeats wants timings, without the first call's loading of kernels and pages. */
    if (job->config->fft.repeat > 1)
        HG_TRY(task->compute(run));
    for (int i = 0; i < job->config->fft.repeat; i++)
        HG_TRY(time_once(run, task));
    HG_TRY(hg_record_fft_speed(run));
    HG_TIMED(job->context, "write", task->write(run));
    return HG_OK;
}

hg_status hg_take_field_memory(hg_job *job, const hg_field_task *task) {
    hg_field_run run = {.job = job, .plan = job->plan};
    const hg_status status = prepare(&run, task);
    release_solvers(run.solvers);
    return status;
}

hg_status hg_run_field_job(hg_job *job, const hg_field_task *task) {
    hg_field_run run = {.job = job, .plan = job->plan, .solvers = job->reused->data};
    const hg_status status = hg_before_cleanup(job->context, run_phases(&run, task));
    const bool keeps = status == HG_OK && job->config->field.snapshots.count > 0;
    *job->reused = (hg_reused_work){keeps ? run.solvers : NULL, release_solvers};
    if (!keeps)
        release_solvers(run.solvers);
    return status;
}
