#include "app/commands.h"
#include "app/job.h"
#include "io/ini.h"

#include <stdlib.h>

static hg_status describe(hg_job *job) {
    hg_context *context = job->context;
    HG_TRY(hg_job_check(job));
    char *text = NULL;
    const hg_status status = hg_config_format(context, job->config, &text);
    if (status == HG_OK)
        hg_log(context, "%s", text);
    free(text);
    HG_TRY(status);

    printf("; process grid:");
    for (int axis = 0; axis < job->process_grid_axes; axis++)
        printf(" %d", job->process_grid[axis]);
    printf("\n; memory per rank: %.4g GiB\n", (double)job->memory / 0x1p30);
    bool finished = false;
    if (hg_job_find_result(job, &finished) != HG_OK)
        hg_warn(context, "%s", context->error);
    if (finished)
        printf("; %s is finished already\n", job->config->run.output);
    printf("; the config is valid for %d rank%s\n", job->ranks, job->ranks == 1 ? "" : "s");
    return HG_OK;
}

static hg_status check(hg_pool *pool, const hg_arguments *arguments) {
    char *text = NULL;
    hg_config config;
    HG_TRY(hg_read_text(pool, arguments->file, &text));
    HG_TRY(hg_config_parse(pool, arguments->file, text, arguments->settings, true, &config));
    const hg_integers grid = config.lattice.ranks;
    int64_t ranks = 1;
    for (int axis = 0; axis < grid.count; axis++)
        ranks = HG_MIN(ranks * grid.values[axis], INT32_MAX);
    hg_job job =
        hg_job_make(pool->context, &config, arguments->ranks ? arguments->ranks : (int)ranks, 0,
                    arguments->overwrite);
    const hg_status status = describe(&job);
    hg_pool_release(&job.pool);
    return status;
}

hg_status hg_command_check(hg_context *context, const hg_arguments *arguments) {
    hg_pool pool = {.context = context};
    const hg_status status = check(&pool, arguments);
    hg_pool_release(&pool);
    return status;
}
