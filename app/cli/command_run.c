#include "app/cli/commands.h"
#include "app/run/campaign.h"
#include "app/run/job.h"
#include "app/run/rehearsal.h"
#include "app/run/stop.h"
#include "core/device/device.h"
#include "core/device/spares.h"
#include "io/text/ini.h"

#include <string.h>

/* Only rank 0 reads, so that all ranks see one text, even from a pipe. */
static hg_status load_config(const hg_comm *world, hg_pool *pool, const hg_arguments *arguments,
                             hg_config *config) {
    char *text = NULL;
    HG_TRY(hg_agree(world, world->rank == 0
                               ? hg_read_text(pool, arguments->file, HG_CONFIG_MEBIBYTES, &text)
                               : HG_OK));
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
    hg_keep_spares(context, true);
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

static hg_status prepare(hg_session *session, hg_pool *pool, const hg_arguments *arguments,
                         hg_config *config, hg_job *model) {
    const hg_comm *world = &session->world;
    size_t memory_limit = 0;
    HG_TRY(hg_session_agree(session, load_config(world, pool, arguments, config)));
    HG_TRY(hg_session_agree(session, take_device(session, config, &memory_limit)));
    *model = hg_job_make(world->context, config, world->size, world->rank, arguments->overwrite);
    model->memory_limit = memory_limit;
    HG_TRY(hg_plan_rehearsal(config, model));
    if (model->rehearses)
        hg_log(world->context,
               "rehearsal of one of %d ranks: only timings and iterations have a meaning",
               model->ranks);
    return HG_OK;
}

hg_status hg_command_run(hg_session *session, const hg_arguments *arguments) {
    hg_pool pool = {.context = &session->context};
    hg_config config = {0};
    hg_job model = {0};
    hg_status status =
        hg_session_report(session, prepare(session, &pool, arguments, &config, &model));
    if (status == HG_OK)
        status = hg_run_campaign(session, &config, &model);
    hg_forget_stop_signal();
    hg_pool_release(&pool);
    return status;
}
