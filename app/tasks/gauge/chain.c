#include "app/tasks/gauge/chain.h"

#include "app/run/ensemble.h"
#include "app/run/progress.h"
#include "app/steps/step.h"
#include "app/tasks/gauge/kept_links.h"
#include "app/tasks/gauge/links.h"
#include "core/timers.h"

#include <string.h>

static const double SECONDS_BETWEEN_REPORTS = 10;

/* Sweeps that took less time are made again after a failure, and after a stop too if they are less
 * than this share of the chain. */
static const double SECONDS_WORTH_KEEPING = 2, SHARE_WORTH_KEEPING = 0.01;

/* Against a kill, a field is kept at once if making it took this many times longer than storing. */
static const double PRECAUTION = 10;

static const char PIECE[] = "chain", HISTORY[] = "/history", SWEEPS[] = "/sweeps";
enum { NO_ID = -1 };

/* How far the chain has come in this run. */
typedef struct {
    hg_grid grid;
    hg_complex *links; /* on the host, or NULL */
    int remembered;    /* the sweeps of those links; 0 if they are no use */
    double seconds;    /* of the sweeps that no file holds */

    /* Of the job in hand. history[i] is the plaquette after sweep `base` + i + 1. */
    double *history;
    int base, first_known, reached;
    bool is_kept;
} chain;

bool hg_is_generated(const hg_config *config) {
    return !config->gauge.file && config->gauge.start == HG_START_HEATBATH;
}

static int last_sweep(const hg_job *job) {
    return job->config->gauge.sweeps + job->id;
}

int hg_chain_sweeps(const hg_job *job) {
    if (!hg_is_generated(job->config))
        return 0;
    const hg_integers ids = hg_ensemble_ids(job->ensemble);
    int before = NO_ID;
    for (int i = 0; i < ids.count; i++)
        if (ids.values[i] < job->id)
            before = HG_MAX(before, ids.values[i]);
    return before == NO_ID ? last_sweep(job) : job->id - before;
}

hg_gauge_notes hg_chain_notes(const hg_config *config, int id) {
    return hg_gauge_notes_make("quenched, beta %s, %d sweeps, seed %llu",
                               hg_format_real(config->gauge.beta).text, config->gauge.sweeps + id,
                               (unsigned long long)config->run.seed);
}

/* The highest listed id above `*id`, up to the job's, whose field has been saved. */
static hg_status find_saved(const hg_job *job, hg_pool *pool, int *id) {
    const hg_config *config = job->ensemble;
    const hg_integers ids = hg_ensemble_ids(config);
    for (int i = ids.count - 1; i >= 0; i--) {
        const int candidate = ids.values[i];
        if (candidate <= *id || candidate > job->id)
            continue;
        const char *path = NULL;
        hg_gauge_file file;
        HG_TRY(hg_fill_id(pool, config->gauge.save, candidate, &path));
        if (hg_gauge_file_probe(job->context, path, config->lattice.size.values, &file) == HG_OK &&
            strcmp(file.notes.label, hg_chain_notes(config, candidate).label) == 0)
            *id = candidate;
    }
    return HG_OK;
}

static hg_status load_saved(hg_job *job, int id, hg_gauge *gauge) {
    const char *path = NULL;
    hg_gauge_file file;
    HG_TRY(hg_agree(job->comm, hg_fill_id(&job->pool, job->ensemble->gauge.save, id, &path)));
    HG_TRY(hg_agree(job->comm, hg_gauge_file_probe(job->context, path, gauge->grid.global, &file)));
    hg_log(job->context, "continuing the chain from %s", path);
    const hg_status status = hg_load_gauge(&file, gauge, NULL);
    if (status != HG_BAD_INPUT)
        return status;
    return hg_fail_within(job->context, status, "remove the saved field to have it made again");
}

typedef struct {
    const char *file; /* NULL if there is none */
    int sweeps[2]; /* its history follows the first and ends with the second, as its field does */
    bool has_links;
} kept_chain;

static hg_status find_kept(hg_job *job, kept_chain *kept) {
    HG_TRY(hg_progress_find(job, PIECE, &kept->file));
    if (!kept->file)
        return HG_OK;
    HG_TRY(hg_h5_read_slab(job->comm, kept->file, SWEEPS, HG_H5_INT32, (hg_h5_slab){.count = {2}},
                           kept->sweeps));
    kept->has_links = hg_h5_has(kept->file, HG_KEPT_LINKS);
    return hg_broadcast(job->comm, &kept->has_links, sizeof kept->has_links, 0);
}

static hg_status read_history(hg_job *job, chain *c, const kept_chain *kept) {
    const int first = HG_MAX(kept->sweeps[0], c->base);
    if (kept->sweeps[1] != c->reached || first >= c->reached)
        return HG_OK;
    c->first_known = first;
    const hg_h5_slab slab = {{first - kept->sweeps[0]}, {c->reached - first}};
    return hg_h5_read_slab(job->comm, kept->file, HISTORY, HG_H5_DOUBLE, slab,
                           c->history + (first - c->base));
}

static hg_status resume(hg_job *job, chain *c, hg_gauge *gauge) {
    const int sweeps = job->config->gauge.sweeps;
    const int in_memory = c->remembered <= last_sweep(job) ? c->remembered : 0;
    kept_chain kept = {0};
    HG_TRY(find_kept(job, &kept));
    const int in_piece = kept.has_links && kept.sweeps[1] <= last_sweep(job) ? kept.sweeps[1] : 0;
    c->reached = HG_MAX(in_memory, in_piece);
    const int reached_id = HG_MAX(c->reached - sweeps, NO_ID);
    int saved_id = reached_id;
    if (job->ensemble->gauge.save && !job->overwrite && !job->rehearses) {
        HG_TRY(
            hg_agree(job->comm, job->rank == 0 ? find_saved(job, &job->pool, &saved_id) : HG_OK));
        HG_TRY(hg_broadcast(job->comm, &saved_id, sizeof saved_id, 0));
    }
    if (saved_id > reached_id) {
        c->reached = sweeps + saved_id;
        HG_TRY(load_saved(job, saved_id, gauge));
    } else if (in_piece > in_memory) {
        hg_log(job->context, "continuing the chain after sweep %d", in_piece);
        HG_TRY(hg_read_links(kept.file, gauge));
    } else if (in_memory > 0) {
        HG_TRY(hg_gauge_import(gauge, c->links));
    }
    c->is_kept = c->reached > in_memory || c->reached == 0;
    c->seconds = c->is_kept ? 0 : c->seconds;
    c->first_known = HG_MAX(c->reached, c->base);
    return kept.file ? read_history(job, c, &kept) : HG_OK;
}

static hg_status remember(hg_job *job, chain *c, const hg_gauge *gauge) {
    c->remembered = 0;
    if (!c->links)
        HG_TRY(hg_allocate_links(gauge, &job->chain_state->pool, &c->links));
    HG_TRY(hg_gauge_export(gauge, c->links));
    c->remembered = c->reached;
    return HG_OK;
}

static hg_status write_history(const chain *c, hg_h5 *file, const char *path) {
    const hg_h5_array list = {HG_H5_DOUBLE, 1, {HG_MAX(c->reached - c->first_known, 0)}};
    return hg_h5_write(file, path, list, c->history + (c->first_known - c->base));
}

hg_status hg_chain_write_history(hg_job *job) {
    return write_history(job->chain_state->data, job->result, "/gauge/plaquette_history");
}

static hg_status keep(hg_job *job, chain *c, bool with_links) {
    if (hg_only_counts(job->context) || job->rehearses || job->only_saves)
        return HG_OK;
    hg_h5 *file = NULL;
    hg_status status = hg_progress_begin(job, PIECE, &file);
    if (status == HG_OK)
        status = hg_h5_write(file, SWEEPS, (hg_h5_array){HG_H5_INT32, 1, {2}},
                             (int[]){c->first_known, c->reached});
    if (status == HG_OK)
        status = write_history(c, file, HISTORY);
    if (status == HG_OK && with_links)
        status = hg_write_links(file, &c->grid, c->links);
    HG_TRY(hg_progress_end(job, file, status));
    c->is_kept = true;
    c->seconds = 0;
    return HG_OK;
}

hg_status hg_chain_note_saved(hg_job *job) {
    /* With --overwrite, a rerun does not trust the saved field. */
    return job->overwrite ? HG_OK : keep(job, job->chain_state->data, false);
}

hg_status hg_chain_rescue(hg_job *job, hg_status cause, bool depends_on_it) {
    chain *c = job->chain_state->data;
    if (!c || !c->history || c->is_kept || c->remembered != c->reached)
        return HG_OK;
    bool is_worth_it = depends_on_it || c->seconds >= SECONDS_WORTH_KEEPING ||
                       (cause == HG_STOPPED && c->reached >= SHARE_WORTH_KEEPING * last_sweep(job));
    HG_TRY(hg_broadcast(job->comm, &is_worth_it, sizeof is_worth_it, 0));
    return is_worth_it ? keep(job, c, true) : HG_OK;
}

static hg_status sweep_on(hg_job *job, chain *c, hg_gauge *gauge) {
    const hg_config *config = job->config;
    double reported_at = hg_now();
    while (c->reached < last_sweep(job)) {
        const double start = hg_now();
        double plaquette = 0;
        double link_trace = 0;
        HG_TRY(hg_allow_stop(job->context));
        HG_TRY(hg_gauge_sweep(gauge, config->gauge.beta, config->run.seed, (uint32_t)c->reached));
        HG_TRY(hg_gauge_measure(gauge, &plaquette, &link_trace));
        if (c->reached >= c->base)
            c->history[c->reached - c->base] = plaquette;
        c->reached++;
        c->is_kept = false;
        c->seconds += hg_now() - start;
        if (hg_now() - reported_at > SECONDS_BETWEEN_REPORTS) {
            hg_log(job->context, "  sweep %d of %d: plaquette %.6f", c->reached, last_sweep(job),
                   plaquette);
            reported_at = hg_now();
        }
    }
    return HG_OK;
}

static hg_status take_precaution(hg_job *job, chain *c) {
    const double bytes = (double)hg_volume(c->grid.local) * HG_COMPLEX_PER_SITE * sizeof *c->links;
    const bool is_long = c->seconds >= SECONDS_WORTH_KEEPING;
    bool pays = false;
    HG_TRY(hg_storing_pays(job, bytes, is_long ? c->seconds / PRECAUTION : 0, &pays));
    const bool will_be_saved = job->config->gauge.save && job->config->gauge.fix == HG_FIX_NONE;
    const bool is_wanted = job->shares_parts || (pays && !will_be_saved);
    return is_wanted && !c->is_kept ? keep(job, c, true) : HG_OK;
}

hg_status hg_chain_advance(hg_job *job, hg_gauge *gauge, bool may_stop_later) {
    hg_chain_state *state = job->chain_state;
    if (!state->data)
        HG_TRY(hg_agree(job->comm,
                        hg_pool_allocate(&state->pool, HG_HOST, 1, sizeof(chain), &state->data)));
    chain *c = state->data;
    const int sweeps = hg_chain_sweeps(job);
    c->grid = gauge->grid;
    c->base = last_sweep(job) - sweeps;
    c->history = NULL;
    HG_TRY(hg_agree(job->comm, HG_ALLOCATE(&job->pool, HG_HOST, c->history, sweeps)));
    if (hg_only_counts(job->context))
        c->first_known = c->reached = last_sweep(job);
    else
        HG_TRY(resume(job, c, gauge));
    const hg_status status = sweep_on(job, c, gauge);
    if (status == HG_STOPPED && !c->is_kept)
        HG_TRY(remember(job, c, gauge));
    HG_TRY(status);
    if (may_stop_later || hg_ensemble_ids(job->ensemble).count > 1)
        HG_TRY(remember(job, c, gauge));
    return may_stop_later ? take_precaution(job, c) : HG_OK;
}
