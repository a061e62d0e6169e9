#include "app/cli/commands.h"
#include "app/run/ensemble.h"
#include "app/run/estimate.h"
#include "app/run/job.h"
#include "app/run/rehearsal.h"
#include "app/run/survey.h"
#include "core/device/device.h"
#include "io/text/ini.h"

#include <stdlib.h>

static hg_status describe(const hg_job *job) {
    char *text = NULL;
    const hg_status status = hg_config_format(job->context, job->config, &text);
    if (status == HG_OK)
        printf("%s\n", text);
    free(text);
    HG_TRY(status);
    printf("; process grid:");
    for (int axis = 0; axis < job->process_grid_axes; axis++)
        printf(" %d", job->process_grid[axis]);
    printf("\n; memory per rank: %.4g GiB\n", (double)job->memory / 0x1p30);
    if (job->on_gpu && job->host_memory > 0)
        printf("; host memory per rank: %.4g MiB\n", (double)job->host_memory / 0x1p20);
    if (job->memory_after_stall > job->memory)
        printf("; memory to recover from a stall: %.4g GiB; with less, CG in single precision "
               "takes over\n",
               (double)job->memory_after_stall / 0x1p30);
    return HG_OK;
}

typedef struct {
    int described, finished;
    hg_estimate cost; /* of the first result */
    int parts;
} tally;

/* Of an ensemble, the first configuration is described, and warned about. */
static hg_status check_job(hg_job *job, int id, tally *seen) {
    hg_context *context = job->context;
    HG_TRY(hg_job_choose(job, id));
    bool finished = false;
    const hg_status checked = seen->described ? hg_job_check_quietly(job) : hg_job_check(job);
    if (checked == HG_OK && !seen->described++) {
        HG_TRY(describe(job));
        seen->cost = hg_estimate_job(job);
        seen->parts = HG_MAX(job->parts, 1);
    }
    const hg_context complaint = *context;
    const hg_status found = hg_job_find_result(job, &finished);
    if (found == HG_SYSTEM)
        return found;
    if (found != HG_OK && checked == HG_OK)
        hg_warn(context, "%s", context->error);
    seen->finished += finished;
    if (checked == HG_OK || (finished && hg_is_ensemble(job->ensemble)))
        return HG_OK;
    return hg_fail(context, checked, "%s", complaint.error);
}

static void describe_cost(const hg_job *model, const tally *seen, int results) {
    const int left = results - seen->finished;
    const double busy_teams = HG_MAX(1, HG_MIN(model->teams, (double)left * seen->parts));
    if (seen->cost.seconds > 0)
        printf("; estimated time, from a model: %.3g s for each result, %.3g s for those left\n",
               seen->cost.seconds, seen->cost.seconds * left / busy_teams);
    else
        printf("; estimated time: unknown, since no model covers this task\n");
    printf("; estimated disk space: %.4g MiB for each result, %.4g MiB for those left\n",
           seen->cost.disk_bytes / 0x1p20, seen->cost.disk_bytes * left / 0x1p20);
}

/* What the config needs if --ranks does not say. */
static int ranks_of_config(const hg_config *config) {
    const hg_integers grid = config->lattice.ranks;
    int64_t ranks = HG_MAX(config->run.teams, 1);
    for (int axis = 0; axis < grid.count && hg_config_uses(config, &config->lattice.ranks); axis++)
        ranks = HG_MIN(ranks * grid.values[axis], INT32_MAX);
    return config->run.rehearse ? 1 : (int)ranks;
}

static hg_status choose_device(hg_config *config, size_t gpu_memory, hg_job *model) {
    const char *why_none = NULL;
    const int device = config->run.device;
    if (gpu_memory && device == HG_DEVICE_CPU)
        return hg_config_fail(model->context, config, &config->run.device,
                              "cpu leaves no GPU for --gpu-memory to plan for. Remove one of them");
    model->on_gpu = gpu_memory || device == HG_DEVICE_GPU ||
                    (device == HG_DEVICE_AUTO && hg_gpu_count(&why_none) > 0);
    model->memory_limit = gpu_memory ? gpu_memory : SIZE_MAX;
    hg_config_chose(config, &config->run.device, "%s", model->on_gpu ? "gpu" : "cpu");
    return HG_OK;
}

static hg_status choose_teams(hg_config *config, hg_job *model) {
    int teams = config->run.teams;
    int parts = 1;
    HG_TRY(hg_check_team_count(model));
    if (teams == 0)
        HG_TRY(hg_choose_teams(model, hg_ensemble_ids(config), &teams, &parts));
    hg_divide_model(model, config, teams);
    return HG_OK;
}

static hg_status check(hg_pool *pool, const hg_arguments *arguments) {
    char *text = NULL;
    hg_config config;
    HG_TRY(hg_read_text(pool, arguments->file, HG_CONFIG_MEBIBYTES, &text));
    HG_TRY(hg_config_parse(pool, arguments->file, text, arguments->settings, true, &config));
    const int ranks = arguments->ranks ? arguments->ranks : ranks_of_config(&config);
    hg_job model = hg_job_make(pool->context, &config, ranks, 0, arguments->overwrite);
    HG_TRY(choose_device(&config, arguments->gpu_memory, &model));
    HG_TRY(hg_plan_rehearsal(&config, &model));
    HG_TRY(choose_teams(&config, &model));
    const hg_integers ids = hg_ensemble_ids(&config);
    tally seen = {0};
    for (int i = 0; i < ids.count; i++) {
        hg_job job = model;
        const hg_status status = check_job(&job, ids.values[i], &seen);
        hg_pool_release(&job.pool);
        HG_TRY(status);
    }
    if (model.teams > 1)
        printf("; teams: %d, each of %d rank%s\n", model.teams, model.ranks,
               model.ranks == 1 ? "" : "s");
    if (seen.described)
        describe_cost(&model, &seen, ids.count);
    printf("; results finished already: %d of %d\n", seen.finished, ids.count);
    printf("; the config is valid for %d rank%s\n", ranks, ranks == 1 ? "" : "s");
    return HG_OK;
}

hg_status hg_command_check(hg_context *context, const hg_arguments *arguments) {
    hg_pool pool = {.context = context};
    const hg_status status = check(&pool, arguments);
    hg_pool_release(&pool);
    return status;
}
