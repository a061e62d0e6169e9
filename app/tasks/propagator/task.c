/* task = propagator: the list of steps from a gauge field to its measurements. */
#include "app/run/job.h"
#include "app/tasks/gauge/reading.h"
#include "app/tasks/gauge/steps.h"
#include "app/tasks/measurements/measurement.h"
#include "app/tasks/propagator/stored_setup.h"

#include <string.h>

enum { MAX_MESON_DATASETS = 1000000 };

#define FOR_EACH_MEASUREMENT(hook, ...)                                                            \
    for (const hg_measurement *const *each = hg_measurements; *each; each++)                       \
        if ((*each)->hook)                                                                         \
    (*each)->hook(__VA_ARGS__)

/* Unsmeared sinks follow each solve, so that their correlators are kept if a later solve fails.
 * Smeared ones come sink by sink, so that only one sink's propagators exist at a time. */
static void add_source(const hg_outline *outline, const hg_source_plan *source) {
    const hg_propagator_plan *plan = outline->plan;
    const char *label = source->section->label;
    char name[sizeof((hg_part *)0)->name];
    snprintf(name, sizeof name, label ? "source%d.%s.%d" : "source%d", source->number, label,
             source->index);
    /* What all share is made during a section's first source, and is there during its second. */
    hg_begin_part(outline->steps, name, source->index >= 2);
    for (int quark = 0; quark < plan->quark_count; quark++) {
        hg_quark_line line = {source, NULL, &plan->quarks[quark]};
        hg_need_propagator(outline, source, line.quark, HG_AS_GIVEN);
        FOR_EACH_MEASUREMENT(for_propagator, outline, source, line.quark);
        for (line.sink = plan->sinks; line.sink < plan->sinks + plan->sink_count; line.sink++)
            if (!line.sink->smearing)
                FOR_EACH_MEASUREMENT(for_line, outline, line);
    }
    for (const hg_sink_plan *sink = plan->sinks; sink < plan->sinks + plan->sink_count; sink++)
        for (int quark = 0; sink->smearing && quark < plan->quark_count; quark++)
            FOR_EACH_MEASUREMENT(for_line, outline,
                                 (hg_quark_line){source, sink, &plan->quarks[quark]});
}

static void add_quark(const hg_outline *outline, const hg_quark_plan *quark) {
    for (const hg_measurement *const *each = hg_measurements; *each; each++) {
        if (!(*each)->for_quark)
            continue;
        char name[sizeof((hg_part *)0)->name];
        snprintf(name, sizeof name, "%s.q%d", (*each)->name, quark->number);
        hg_begin_part(outline->steps, name, false);
        (*each)->for_quark(outline, quark);
    }
}

static hg_status list_steps(const hg_job *job, hg_propagator_plan *plan, hg_steps *steps) {
    const hg_outline outline = {job->config, plan, steps,
                                hg_add_gauge_steps(job, steps, &plan->gauge)};
    hg_add_setup_checks(&outline);
    for (int i = 0; i < plan->source_count; i++)
        add_source(&outline, &plan->sources[i]);
    for (int i = 0; i < plan->quark_count; i++)
        add_quark(&outline, &plan->quarks[i]);
    hg_begin_part(steps, NULL, false);
    FOR_EACH_MEASUREMENT(for_job, &outline);
    hg_add_setup_saving(&outline);
    return steps->status;
}

static hg_status describe_multigrid(hg_job *job, const hg_propagator_plan *plan,
                                    const hg_solver_plan *solver) {
    hg_config *config = job->config;
    hg_solver_options options;
    HG_TRY(
        hg_plan_solver(job->context, &plan->gauge.grid, job->on_gpu, &solver->request, &options));
    if (options.method != HG_MULTIGRID && options.method != HG_AUTO_METHOD)
        return HG_OK;
    char blocks[sizeof config->states[0].chosen];
    int vectors[HG_MAX_LEVELS];
    for (int i = 0; i < options.plan.levels; i++)
        vectors[i] = options.plan.level[i].vectors;
    hg_describe_blocks(&options.plan, blocks, sizeof blocks);
    hg_config_chose_list(config, &config->multigrid.levels, 1, &options.plan.levels);
    hg_config_chose(config, &config->multigrid.block, "%s", blocks);
    hg_config_chose_list(config, &config->multigrid.vectors, options.plan.levels - 1, vectors);
    job->work.setups++;
    return HG_OK;
}

typedef struct {
    hg_job *job;
    hg_steps *steps;
} dry_run;

static hg_status count_memory(void *owner, const hg_comm *comm, const hg_memory_fit *fit) {
    const dry_run *self = owner;
    ((hg_propagator_plan *)self->job->plan)->fit = *fit;
    return hg_count_steps(self->job, self->steps, comm);
}

static hg_status fit_memory(hg_job *job, hg_propagator_plan *plan, hg_steps *steps) {
    hg_counted_job counted = {.run = count_memory,
                              .job = &(dry_run){job, steps},
                              .on_gpu = job->on_gpu,
                              .ranks = job->ranks,
                              .columns = plan->solvers[0].request.columns,
                              .limit = job->memory_limit};
    for (int i = 0; i < plan->solver_count; i++)
        counted.columns = plan->solvers[i].request.columns ? counted.columns : 0;
    hg_memory_fit fit;
    HG_TRY(hg_fit_memory(job->context, &counted, &fit));
    plan->fit = fit;
    const size_t list_on_cpu = job->on_gpu ? 0 : steps->bytes;
    job->memory = fit.bytes + list_on_cpu;
    job->memory_after_stall = fit.bytes_after_stall + list_on_cpu;
    job->host_memory = fit.host_bytes + steps->bytes - list_on_cpu;
    hg_config_chose(job->config, &job->config->solver.batch, "%d", fit.columns);
    for (hg_quark_plan *quark = plan->quarks; quark < plan->quarks + plan->quark_count; quark++)
        hg_config_chose(quark->section, &quark->section->solver.batch, "%d",
                        hg_batch_of(plan, quark));
    return HG_OK;
}

/* The list of steps grows as the square of the quarks, so hopeless jobs end before it is made. The
 * mesons need the propagators of all quarks at once. */
static hg_status check_size(const hg_job *job, const hg_propagator_plan *plan) {
    const double quarks = plan->quark_count;
    const double mesons = quarks * (quarks + 1) / 2 * plan->source_count * plan->sink_count;
    if (mesons <= MAX_MESON_DATASETS)
        return HG_OK;
    const double bytes = quarks * (double)hg_volume(plan->gauge.grid.local) * HG_SPINOR_COMPONENTS *
                         HG_PROPAGATOR_COLUMNS * sizeof(hg_complex);
    HG_TRY(hg_check_memory(job->context, job->on_gpu, (size_t)bytes, job->memory_limit));
    return hg_fail(
        job->context, HG_BAD_INPUT,
        "%s: the sources, sinks and pairs of quarks come to %.0f datasets of mesons, but "
        "the limit is %d. Split the job",
        job->config->name, mesons, MAX_MESON_DATASETS);
}

static hg_status foresee(hg_job *job, hg_propagator_plan *plan, hg_steps *steps) {
    HG_TRY(list_steps(job, plan, steps));
    job->parts = steps->parts;
    job->result_bytes = hg_result_bytes(steps);
    job->work.propagators = hg_total_solves(steps);
    HG_TRY(fit_memory(job, plan, steps));
    hg_plan_reading_ahead(job, &plan->gauge);
    return HG_OK;
}

static hg_status check(hg_job *job) {
    hg_propagator_plan *plan = NULL;
    job->extension = (hg_key_excuse){hg_excuse_more_sources, NULL};
    HG_TRY(HG_ALLOCATE(&job->pool, HG_HOST, plan, 1));
    job->plan = plan;
    plan->momenta = hg_count_momenta(job->config->measure.max_momentum2);
    HG_TRY(hg_gauge_input_check(job, &plan->gauge));
    HG_TRY(hg_plan_quarks(job, plan));
    HG_TRY(hg_plan_sources(job, plan));
    HG_TRY(hg_plan_sinks(job, plan));
    HG_TRY(check_size(job, plan));
    HG_TRY(hg_check_measurements(job, &plan->gauge.grid, plan));
    HG_TRY(hg_plan_stored_setups(job, plan));
    hg_warn_of_pointless_work(job, plan);
    for (int i = 0; i < plan->solver_count; i++)
        HG_TRY(describe_multigrid(job, plan, &plan->solvers[i]));
    hg_pool pool = {.context = job->context};
    const hg_status status = foresee(job, plan, &(hg_steps){.pool = &pool});
    hg_pool_release(&pool);
    return status;
}

/* The list is made anew, since a result that is extended numbers its sources in its own way. */
static hg_status run(hg_job *job) {
    hg_steps steps = {.pool = &job->pool};
    HG_TRY(hg_compare_stored_setups(job, job->plan));
    if (job->earlier)
        HG_TRY(hg_renumber_sources(job, job->plan));
    HG_TRY(hg_agree(job->comm, list_steps(job, job->plan, &steps)));
    return hg_run_steps(job, &steps);
}

const hg_task hg_propagator_task = {.name = "propagator",
                                    .sections = {"lattice", "gauge", "quark", "source", "solver",
                                                 "multigrid", "measure", "flow", "threepoint",
                                                 "loops"},
                                    .check = check,
                                    .run = run};
