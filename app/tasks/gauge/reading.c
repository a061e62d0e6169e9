#include "app/tasks/gauge/reading.h"

#include "app/run/ensemble.h"
#include "app/tasks/gauge/links.h"
#include "app/tasks/gauge/reused.h"
#include "core/device/device.h"
#include "io/gauge/ahead.h"
#include "io/text/values.h"

#include <omp.h>

/* Teams do not know their first result, nor their next. */
static bool knows_first_file(const hg_config *config) {
    return config->gauge.file && config->run.teams == 1 && !config->run.rehearse;
}

/* No job is refused for the sake of this. */
void hg_plan_reading_ahead(hg_job *job, hg_gauge_input *input) {
    if (!job->config->gauge.file || !hg_can_read_ahead(&input->file))
        return;
    const size_t bytes = hg_gauge_ahead_bytes(&input->grid);
    const size_t most = HG_MAX(job->memory, job->memory_after_stall) + bytes;
    const bool has_next =
        job->teams == 1 && !job->rehearses && hg_ensemble_ids(job->ensemble).count > 1;
    input->reads_ahead = has_next && (job->on_gpu || most <= job->memory_limit);
    input->uploads_ahead = has_next && job->on_gpu && most <= job->memory_limit / 10 * 9;
    if (job->on_gpu ? input->uploads_ahead : input->reads_ahead) {
        job->memory += bytes;
        job->memory_after_stall += job->memory_after_stall ? bytes : 0;
    }
    if (job->on_gpu && (has_next || knows_first_file(job->ensemble)))
        job->host_memory += bytes;
}

static bool host_has_room(const hg_job *job, size_t bytes) {
    return bytes * (size_t)job->comm->node_size < hg_host_free_bytes();
}

/* NULL if memory is short. */
static hg_gauge_ahead *reader_of(const hg_job *job) {
    hg_lattice_reuse *reuse = hg_lattice_reuse_of(job);
    if (reuse && !reuse->ahead)
        reuse->ahead = hg_gauge_ahead_create();
    return reuse ? reuse->ahead : NULL;
}

/* The job's other memory is not known yet, hence the wide margin. One core starts the GPU. */
void hg_start_on_first_configuration(hg_job *job) {
    hg_gauge_input input = {0};
    if (knows_first_file(job->config) && hg_gauge_input_locate(job, &input) == HG_OK &&
        host_has_room(job, 4 * hg_gauge_ahead_bytes(&input.grid)))
        hg_gauge_ahead_start(reader_of(job), &input.file, &input.grid,
                             (hg_ahead_options){.threads = HG_MAX(omp_get_max_threads() - 1, 1),
                                                .is_needed_soon = true});
}

/* What is wrong with that file is told in its own turn. */
static void start_on_next(hg_job *job, const hg_gauge_input *input) {
    hg_context silent;
    hg_context_init(&silent, NULL);
    hg_pool pool = {.context = &silent};
    const char *path = NULL;
    hg_gauge_file file;
    /* The setup has work for some cores. Without a GPU, the measurement wants them all. */
    const hg_ahead_options options = {
        .threads = job->on_gpu ? HG_MAX(omp_get_max_threads() / 2, 1) : 1,
        .upload_to = input->uploads_ahead ? &job->context->device : NULL};
    if (hg_fill_id(&pool, job->ensemble->gauge.file, job->next_id, &path) == HG_OK &&
        hg_probe_gauge(&silent, job->config, path, &file) == HG_OK)
        hg_gauge_ahead_start(reader_of(job), &file, &input->grid, options);
    hg_pool_release(&pool);
}

/* Beside a GPU, nothing else compares the host's memory with what is free. The buffer counts twice,
 * as a margin, and the job's other memory too, since a control group's limit includes it. */
hg_status hg_read_configuration(hg_job *job, hg_gauge_input *input, hg_gauge *gauge) {
    const hg_lattice_reuse *reuse = hg_lattice_reuse_of(job);
    input->file.ahead = reuse ? reuse->ahead : NULL;
    HG_TRY(hg_load_gauge(&input->file, gauge));
    if (reuse && input->reads_ahead && job->next_id >= 0 &&
        (!job->on_gpu || reuse->ahead ||
         host_has_room(job, job->host_memory + hg_gauge_ahead_bytes(&input->grid))))
        start_on_next(job, input);
    return HG_OK;
}
