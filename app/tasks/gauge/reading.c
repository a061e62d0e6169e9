#include "app/tasks/gauge/reading.h"

#include "app/run/ensemble.h"
#include "app/tasks/gauge/links.h"
#include "app/tasks/gauge/reused.h"
#include "core/device/device.h"
#include "io/gauge/ahead.h"
#include "io/text/values.h"

#include <omp.h>

/* Teams do not know their next result. No job is refused for the sake of this. */
void hg_plan_reading_ahead(hg_job *job, hg_gauge_input *input) {
    const size_t bytes = hg_gauge_ahead_bytes(&input->grid);
    const size_t most = HG_MAX(job->memory, job->memory_after_stall) + bytes;
    input->reads_ahead = job->config->gauge.file && hg_can_read_ahead(&input->file) &&
                         job->teams == 1 && !job->rehearses &&
                         hg_ensemble_ids(job->ensemble).count > 1 &&
                         (job->on_gpu || most <= job->memory_limit);
    input->uploads_ahead = input->reads_ahead && job->on_gpu && most <= job->memory_limit / 10 * 9;
    if (input->reads_ahead && job->on_gpu && !input->uploads_ahead) {
        job->host_memory += bytes;
    } else if (input->reads_ahead) {
        job->memory += bytes;
        job->memory_after_stall += job->memory_after_stall ? bytes : 0;
    }
}

/* Beside a GPU, nothing else compares the host's memory with what is free. The buffer counts twice,
 * as a margin, and the job's other memory too, since a control group's limit includes it. */
static bool host_has_room(const hg_job *job, const hg_grid *grid) {
    const size_t bytes = job->host_memory + hg_gauge_ahead_bytes(grid);
    return !job->on_gpu || bytes * (size_t)job->comm->node_size < hg_host_free_bytes();
}

/* Beside a GPU, the reader gets half of the job's threads. Otherwise the measurement wants all. */
static int lend_threads(const hg_job *job) {
    const int threads = omp_get_max_threads();
    if (!job->on_gpu || threads == 1)
        return 1;
    omp_set_num_threads(threads - threads / 2);
    return threads / 2;
}

/* What is wrong with that file is told in its own turn. */
static void start_on_next(hg_job *job, const hg_gauge_input *input, hg_lattice_reuse *reuse) {
    hg_context silent;
    hg_context_init(&silent, NULL);
    hg_pool pool = {.context = &silent};
    const char *path = NULL;
    hg_gauge_file file;
    if (!reuse->ahead)
        reuse->ahead = hg_gauge_ahead_create();
    if (hg_fill_id(&pool, job->ensemble->gauge.file, job->next_id, &path) == HG_OK &&
        hg_probe_gauge(&silent, job->config, path, &file) == HG_OK)
        hg_gauge_ahead_start(reuse->ahead, &file, &input->grid, lend_threads(job),
                             input->uploads_ahead ? &job->context->device : NULL);
    hg_pool_release(&pool);
}

hg_status hg_read_configuration(hg_job *job, hg_gauge_input *input, hg_gauge *gauge,
                                hg_gauge_notes *notes) {
    hg_lattice_reuse *reuse = hg_lattice_reuse_of(job);
    input->file.ahead = reuse ? reuse->ahead : NULL;
    HG_TRY(hg_load_gauge(&input->file, gauge, notes));
    if (reuse && input->reads_ahead && job->next_id >= 0 &&
        (reuse->ahead || input->uploads_ahead || host_has_room(job, &input->grid)))
        start_on_next(job, input, reuse);
    return HG_OK;
}
