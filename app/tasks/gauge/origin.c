/* The step that loads or generates the gauge field, and measures its plaquette. */
#include "app/tasks/gauge/chain.h"
#include "app/tasks/gauge/links.h"
#include "app/tasks/gauge/reading.h"
#include "app/tasks/gauge/steps.h"
#include "core/timers.h"

#include <math.h>

typedef struct {
    hg_gauge_input *input;
} arguments;

void hg_release_gauge(void *product) {
    hg_gauge_destroy(product);
}

hg_gauge_notes hg_label_origin(const hg_job *job, const hg_gauge_input *input) {
    const hg_gauge_file *file = &input->file;
    if (hg_is_generated(job->config))
        return hg_chain_notes(job->config, job->id);
    if (!job->config->gauge.file)
        return hg_gauge_notes_make("unit links");
    return hg_gauge_notes_make("%s, checksum %s, from %s", hg_gauge_format_name(file->format),
                               file->checksum, file->path);
}

static hg_status write_field(hg_job *job, const hg_gauge_input *input,
                             const hg_gauge_notes *notes) {
    const hg_h5_array scalar = {.type = HG_H5_DOUBLE};
    const char *path = job->config->gauge.file;
    HG_TRY(hg_h5_write(job->result, "/gauge/plaquette", scalar, &notes->plaquette));
    HG_TRY(hg_h5_write(job->result, "/gauge/link_trace", scalar, &notes->link_trace));
    HG_TRY(hg_h5_set_text(job->result, "/gauge", "file", path ? path : ""));
    HG_TRY(hg_h5_set_integer(job->result, "/gauge", "id", job->id));
    HG_TRY(hg_h5_set_text(job->result, "/gauge", "checksum", path ? input->file.checksum : "none"));
    if (path && *input->file.notes.label)
        HG_TRY(hg_h5_set_text(job->result, "/gauge", "label", input->file.notes.label));
    return hg_is_generated(job->config) ? hg_chain_write_history(job) : HG_OK;
}

static void log_field(const hg_context *context, const hg_grid *grid, const hg_gauge_notes *notes) {
    const int *size = grid->global;
    const int *ranks = grid->ranks;
    hg_log(context, "lattice %dx%dx%dx%d on the process grid %dx%dx%dx%d", size[0], size[1],
           size[2], size[3], ranks[0], ranks[1], ranks[2], ranks[3]);
    hg_log(context, "gauge field: %s; plaquette %.9f, link trace %.9f", notes->label,
           notes->plaquette, notes->link_trace);
}

/* So that a full disk is found before the work. */
static hg_status try_saving(const hg_job *job, hg_gauge_input *input) {
    const hg_config *config = job->config;
    HG_TRY(hg_broadcast(job->comm, &input->saved_plaquette, sizeof input->saved_plaquette, 0));
    if (!config->gauge.save || !isnan(input->saved_plaquette) || job->shares_parts ||
        hg_only_counts(job->context))
        return HG_OK;
    return hg_gauge_file_rehearse(job->comm, &input->grid, config->gauge.save,
                                  (hg_gauge_format)config->gauge.save_format);
}

static hg_status obtain(hg_job *job, hg_step *step) {
    hg_context *context = job->context;
    hg_gauge_input *input = ((const arguments *)step->arguments)->input;
    hg_gauge *gauge = step->product;
    hg_gauge_notes notes = hg_label_origin(job, input);
    HG_TRY(try_saving(job, input));
    HG_TRY(hg_gauge_create(job->comm, &input->grid, gauge));
    if (job->config->gauge.file)
        HG_TIMED(context, "read", hg_read_configuration(job, input, gauge, &notes));
    else if (hg_is_generated(job->config))
        HG_TIMED(context, "heatbath", hg_chain_advance(job, gauge, hg_may_stop_after(step)));
    if (!job->config->gauge.file)
        HG_TRY(hg_gauge_measure(gauge, &notes.plaquette, &notes.link_trace));
    log_field(context, &input->grid, &notes);
    /* Before the recall, since the pieces of progress have a plaquette too. */
    if (!job->earlier)
        HG_TRY(write_field(job, input, &notes));
    return hg_recall_progress(job, step->list, notes.plaquette);
}

static hg_status rescue(hg_job *job, hg_step *step, hg_status cause) {
    return hg_is_generated(job->config)
               ? hg_chain_rescue(job, cause, hg_has_kept_results(step->list))
               : HG_OK;
}

hg_step *hg_add_gauge_origin(hg_steps *steps, hg_gauge_input *input) {
    static const hg_step_kind KIND = {.run = obtain,
                                      .timer = "gauge",
                                      .argument_bytes = sizeof(arguments),
                                      .product_bytes = sizeof(hg_gauge),
                                      .release = hg_release_gauge,
                                      .rescue = rescue,
                                      .is_always_needed = true};
    return hg_add_step(steps, (hg_step){.kind = &KIND, .arguments = &(arguments){input}});
}
