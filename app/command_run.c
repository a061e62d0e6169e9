#include "app/commands.h"
#include "app/job.h"
#include "core/device.h"
#include "core/timers.h"
#include "io/ini.h"

#include <stdlib.h>
#include <string.h>

/* Only rank 0 reads, so that all ranks see one text, even from a pipe. */
static hg_status load_config(const hg_comm *world, hg_pool *pool, const hg_arguments *arguments,
                             hg_config *config) {
    char *text = NULL;
    HG_TRY(hg_agree(world, world->rank == 0 ? hg_read_text(pool, arguments->file, &text) : HG_OK));
    size_t bytes = text ? strlen(text) + 1 : 0;
    HG_TRY(hg_broadcast(world, &bytes, sizeof bytes, 0));
    HG_TRY(hg_agree(world, text ? HG_OK : HG_ALLOCATE(pool, HG_HOST, text, bytes)));
    HG_TRY(hg_broadcast(world, text, bytes, 0));
    return hg_config_parse(pool, arguments->file, text, arguments->settings, true, config);
}

static hg_status take_device(hg_session *session, hg_config *config, size_t *memory_limit) {
    hg_context *context = &session->context;
    hg_comm *world = &session->world;
    int sharers = 1;
    HG_TRY(hg_comm_bind_device(world, (hg_device_choice)config->run.device, &sharers));
    hg_config_chose(config, &config->run.device, "%s", context->device.is_gpu ? "gpu" : "cpu");
    size_t free_bytes = 0;
    HG_TRY(hg_agree(world, hg_device_free_bytes(context, &free_bytes)));
    uint64_t share = free_bytes / (size_t)sharers;
    HG_TRY(hg_allreduce(world, &share, 1, MPI_UINT64_T, MPI_MIN));
    *memory_limit = share;
    hg_log(context, "halogrid %s: task %s on %s; nodes %d, ranks %d, threads per rank %d",
           hg_version(), hg_tasks[config->run.task]->name, context->device.name, world->nodes,
           world->size, session->threads);
    return HG_OK;
}

static hg_status write_provenance(const hg_session *session, const hg_job *job) {
    hg_h5 *result = job->result;
    HG_TRY(hg_h5_set_integer(result, "/", "format_version", HG_FORMAT_VERSION));
    HG_TRY(hg_h5_set_text(result, "/", "task", hg_tasks[job->config->run.task]->name));
    HG_TRY(hg_h5_set_text(result, "/", "version", hg_version()));
    HG_TRY(hg_h5_set_integer(result, "/", "ranks", job->ranks));
    HG_TRY(hg_h5_set_integer(result, "/", "nodes", job->comm->nodes));
    HG_TRY(hg_h5_set_integer(result, "/", "threads", session->threads));
    HG_TRY(hg_h5_set(result, "/", "process_grid", HG_H5_INT32, job->process_grid_axes,
                     job->process_grid));
    HG_TRY(hg_h5_set_text(result, "/", "device", job->context->device.name));
    uint64_t peak = job->context->device.peak_bytes;
    HG_TRY(hg_allreduce(job->comm, &peak, 1, MPI_UINT64_T, MPI_MAX));
    HG_TRY(hg_h5_set_integer(result, "/", "memory_peak", (int64_t)peak));
    HG_TRY(hg_h5_set_integer(result, "/", "memory_estimate", (int64_t)job->memory));

    HG_TRY(hg_broadcast(job->comm, job->config->states, sizeof job->config->states, 0));
    char *text = NULL;
    hg_status status = hg_agree(job->comm, hg_config_format(job->context, job->config, &text));
    if (status == HG_OK)
        status = hg_h5_write_text(result, "/input", text);
    free(text);
    return status;
}

static hg_status compute(hg_session *session, hg_job *job) {
    hg_context *context = job->context;
    const double start = hg_now();
    hg_timers_clear(context);
    job->comm = &session->world;
    HG_TRY(hg_h5_create(job->comm, job->config->run.output, &session->result));
    job->result = session->result;
    HG_TRY(hg_session_meet(session, hg_tasks[job->config->run.task]->run(job)));
    HG_TRY(hg_agree(job->comm, hg_timer_add(context, "total", 1, hg_now() - start)));
    HG_TRY(write_provenance(session, job));
    HG_TRY(hg_h5_write_timings(job->result, job->comm));
    HG_TRY(hg_h5_commit(job->result, job->overwrite));
    hg_log(context, "wrote %s after %.2f s", job->config->run.output, hg_now() - start);
    return HG_OK;
}

/* A finished result is skipped even if the check fails, as when its input has been archived. */
static hg_status check_unless_finished(const hg_comm *world, hg_job *job, bool *finished) {
    const hg_status checked = hg_agree(world, hg_job_check(job));
    char complaint[HG_MESSAGE_BYTES];
    memcpy(complaint, job->context->error, sizeof complaint);
    const hg_status found =
        hg_agree(world, world->rank == 0 ? hg_job_find_result(job, finished) : HG_OK);
    HG_TRY(hg_broadcast(world, finished, sizeof *finished, 0));
    if (*finished || checked == HG_OK)
        return found;
    return hg_fail(job->context, checked, "%s", complaint);
}

static hg_status run_job(hg_session *session, hg_job *job) {
    bool finished = false;
    hg_status status = check_unless_finished(&session->world, job, &finished);
    if (finished)
        hg_log(job->context, "skipped %s: it is finished, with the same physics",
               job->config->run.output);
    else if (status == HG_OK)
        status = compute(session, job);
    status = hg_session_meet(session, status);
    hg_h5_end(session->result);
    session->result = NULL;
    hg_pool_release(&job->pool);
    return status;
}

hg_status hg_command_run(hg_session *session, const hg_arguments *arguments) {
    const hg_comm *world = &session->world;
    hg_pool pool = {.context = &session->context};
    hg_config config = {0};
    hg_job job =
        hg_job_make(&session->context, &config, world->size, world->rank, arguments->overwrite);
    hg_status status = hg_session_meet(session, load_config(world, &pool, arguments, &config));
    if (status == HG_OK)
        status = hg_session_meet(session, take_device(session, &config, &job.memory_limit));
    if (status == HG_OK)
        status = run_job(session, &job);
    hg_pool_release(&pool);
    return hg_session_report(session, status);
}
