#include "app/tasks/gauge/input.h"

#include "app/tasks/gauge/chain.h"
#include "app/tasks/gauge/links.h"
#include "app/tasks/gauge/steps.h"

#include <string.h>

static hg_status find_size(hg_job *job, hg_gauge_input *input) {
    hg_config *config = job->config;
    hg_integers *size = &config->lattice.size;
    if (!config->gauge.file)
        return HG_OK;
    HG_TRY(hg_probe_gauge(job->context, config, config->gauge.file, &input->file));
    *size = (hg_integers){.count = 4, .values = input->file.size};
    hg_config_filled(config, size);
    return HG_OK;
}

hg_status hg_gauge_input_check(hg_job *job, hg_gauge_input *input) {
    hg_config *config = job->config;
    const hg_integers *ranks = &config->lattice.ranks;
    HG_TRY(find_size(job, input));
    HG_TRY(hg_grid_create(job->context, config->lattice.size.values,
                          ranks->count ? ranks->values : NULL, job->ranks, job->rank,
                          &input->grid));
    hg_config_chose_list(config, ranks, 4, input->grid.ranks);
    memcpy(job->process_grid, input->grid.ranks, sizeof job->process_grid);
    job->process_grid_axes = 4;
    job->work.sites = (double)hg_volume(input->grid.global);
    job->work.sweeps = hg_chain_sweeps(job);
    return hg_check_saved_gauge(job, input);
}
