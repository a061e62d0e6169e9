#include "app/gauge_input.h"

#include "core/timers.h"

#include <string.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_REPORTS = 10;

static hg_status find_size(hg_job *job, hg_gauge_input *input) {
    hg_config *config = job->config;
    hg_integers *size = &config->lattice.size;
    if (!config->gauge.file)
        return size->count ? HG_OK
                           : hg_config_fail(job->context, config, size,
                                            "is needed with gauge.start. Give the four extents");
    HG_TRY(hg_gauge_file_probe(job->context, config->gauge.file, size->count ? size->values : NULL,
                               &input->file));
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

    job->memory = hg_gauge_bytes(&input->grid);
    if (config->gauge.file || config->gauge.save)
        job->memory +=
            sizeof(hg_complex) * HG_COMPLEX_PER_SITE * (size_t)hg_volume(input->grid.local);
    if (config->gauge.save && !job->overwrite && access(config->gauge.save, F_OK) == 0)
        return hg_config_fail(job->context, config, &config->gauge.save,
                              "%s exists. Choose another name, or add --overwrite to replace it",
                              config->gauge.save);
    return HG_OK;
}

static hg_status allocate_links(const hg_gauge *gauge, hg_pool *pool, hg_complex **links) {
    return hg_agree(gauge->comm, HG_ALLOCATE(pool, HG_HOST, *links,
                                             hg_volume(gauge->grid.local) * HG_COMPLEX_PER_SITE));
}

static hg_status load(hg_job *job, hg_pool *pool, hg_gauge_file *file, hg_gauge *gauge) {
    hg_complex *links = NULL;
    HG_TRY(allocate_links(gauge, pool, &links));
    HG_TRY(hg_gauge_file_read(job->comm, &gauge->grid, file, links));
    if (file->has_open_boundary)
        return hg_fail(job->context, HG_BAD_INPUT,
                       "%s has open boundaries in time, and this version computes on periodic "
                       "fields only",
                       file->path);
    return hg_gauge_import(gauge, links);
}

static hg_status generate(hg_job *job, hg_pool *pool, hg_gauge *gauge) {
    const hg_config *config = job->config;
    const int sweeps = config->gauge.sweeps;
    double *history = NULL;
    HG_TRY(hg_agree(job->comm, HG_ALLOCATE(pool, HG_HOST, history, sweeps)));
    double reported_at = hg_now();
    for (int sweep = 0; sweep < sweeps; sweep++) {
        double link_trace = 0;
        HG_TRY(hg_gauge_sweep(gauge, config->gauge.beta, config->run.seed, (uint32_t)sweep));
        HG_TRY(hg_gauge_measure(gauge, &history[sweep], &link_trace));
        if (hg_now() - reported_at > SECONDS_BETWEEN_REPORTS) {
            hg_log(job->context, "  sweep %d of %d: plaquette %.6f", sweep + 1, sweeps,
                   history[sweep]);
            reported_at = hg_now();
        }
    }
    return hg_h5_write(job->result, "/gauge/plaquette_history",
                       (hg_h5_array){HG_H5_DOUBLE, 1, {sweeps}}, history);
}

static hg_status save(hg_job *job, hg_pool *pool, const hg_gauge *gauge,
                      const hg_gauge_notes *notes) {
    const hg_config *config = job->config;
    hg_complex *links = NULL;
    HG_TRY(allocate_links(gauge, pool, &links));
    HG_TRY(hg_gauge_export(gauge, links));
    HG_TRY(hg_gauge_file_write(job->comm, &gauge->grid, config->gauge.save,
                               (hg_gauge_format)config->gauge.save_format, notes, job->overwrite,
                               links));
    hg_log(job->context, "saved the gauge field to %s", config->gauge.save);
    return HG_OK;
}

static hg_status record(hg_job *job, const hg_gauge_input *input, const hg_gauge_notes *notes) {
    const hg_h5_array scalar = {.type = HG_H5_DOUBLE};
    const char *path = job->config->gauge.file;
    const int *size = input->grid.global;
    const int *ranks = input->grid.ranks;
    hg_log(job->context, "lattice %dx%dx%dx%d on the process grid %dx%dx%dx%d", size[0], size[1],
           size[2], size[3], ranks[0], ranks[1], ranks[2], ranks[3]);
    hg_log(job->context, "gauge field: %s; plaquette %.9f, link trace %.9f", notes->label,
           notes->plaquette, notes->link_trace);
    HG_TRY(hg_h5_write(job->result, "/gauge/plaquette", scalar, &notes->plaquette));
    HG_TRY(hg_h5_write(job->result, "/gauge/link_trace", scalar, &notes->link_trace));
    HG_TRY(hg_h5_set_text(job->result, "/gauge", "file", path ? path : ""));
    HG_TRY(hg_h5_set_integer(job->result, "/gauge", "id", 0));
    return hg_h5_set_text(job->result, "/gauge", "checksum", path ? input->file.checksum : "none");
}

static hg_status obtain(hg_job *job, hg_pool *pool, hg_gauge_input *input, hg_gauge *gauge) {
    hg_context *context = job->context;
    const hg_config *config = job->config;
    hg_gauge_notes notes = {.label = "unit links"};
    HG_TRY(hg_gauge_create(job->comm, &input->grid, gauge));
    if (config->gauge.file) {
        HG_TIMED(context, "read", load(job, pool, &input->file, gauge));
        snprintf(notes.label, sizeof notes.label, "%s (%s)", config->gauge.file,
                 hg_gauge_format_name(input->file.format));
    } else if (config->gauge.start == HG_START_HEATBATH) {
        HG_TIMED(context, "heatbath", generate(job, pool, gauge));
        snprintf(notes.label, sizeof notes.label, "quenched, beta %g, %d sweeps, seed %llu",
                 config->gauge.beta, config->gauge.sweeps, (unsigned long long)config->run.seed);
    }
    hg_pool_release(pool);
    HG_TRY(hg_gauge_measure(gauge, &notes.plaquette, &notes.link_trace));
    if (config->gauge.file)
        HG_TRY(hg_gauge_file_verify_plaquette(context, &input->file, notes.plaquette));
    HG_TRY(record(job, input, &notes));
    if (config->gauge.save)
        HG_TIMED(context, "save", save(job, pool, gauge, &notes));
    return HG_OK;
}

hg_status hg_gauge_input_run(hg_job *job, hg_gauge_input *input, hg_gauge *gauge) {
    hg_pool pool = {.context = job->context};
    HG_TRY(hg_timer_start(job->context, "gauge"));
    const hg_status status = obtain(job, &pool, input, gauge);
    hg_pool_release(&pool);
    return status == HG_OK ? hg_timer_stop(job->context) : status;
}
