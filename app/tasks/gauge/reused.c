#include "app/tasks/gauge/reused.h"

#include "io/gauge/ahead.h"

#include <stdlib.h>

static void release(void *data) {
    hg_lattice_reuse *reuse = data;
    hg_gauge_ahead_destroy(reuse->ahead);
    hg_geometry_destroy(&reuse->geometry);
    free(reuse);
}

hg_lattice_reuse *hg_lattice_reuse_of(const hg_job *job) {
    if (job->reused && !job->reused->data)
        *job->reused = (hg_reused_work){calloc(1, sizeof(hg_lattice_reuse)), release};
    return job->reused ? job->reused->data : NULL;
}
