/* task = gauge: loads or generates a field, measures it and saves it. */
#include "app/run/memory.h"
#include "app/tasks/gauge/reading.h"
#include "app/tasks/gauge/steps.h"
#include "app/tasks/measurements/measurement.h"

typedef struct {
    hg_gauge_input input;
    hg_steps steps;
} gauge_plan;

hg_step *hg_add_gauge_steps(const hg_job *job, hg_steps *steps, hg_gauge_input *input) {
    hg_step *field = hg_add_gauge_origin(steps, input);
    if (job->config->gauge.fix != HG_FIX_NONE)
        field = hg_add_gauge_fixing(steps, field);
    if (job->config->gauge.save)
        hg_add_gauge_saving(steps, input, field);
    for (const hg_measurement *const *measurement = hg_measurements; *measurement; measurement++)
        if ((*measurement)->for_field) {
            hg_begin_part(steps, (*measurement)->name, false);
            (*measurement)->for_field(job, steps, field);
        }
    hg_begin_part(steps, NULL, false);
    return field;
}

static hg_status take_memory(hg_job *counted) {
    return hg_count_steps(counted, &((gauge_plan *)counted->plan)->steps, counted->comm);
}

static hg_status check(hg_job *job) {
    gauge_plan *plan = NULL;
    HG_TRY(HG_ALLOCATE(&job->pool, HG_HOST, plan, 1));
    job->plan = plan;
    HG_TRY(hg_gauge_input_check(job, &plan->input));
    HG_TRY(hg_check_measurements(job, &plan->input.grid, NULL));
    plan->steps.pool = &job->pool;
    hg_add_gauge_steps(job, &plan->steps, &plan->input);
    HG_TRY(plan->steps.status);
    job->result_bytes = hg_result_bytes(&plan->steps);
    HG_TRY(hg_count_memory(job, take_memory));
    hg_plan_reading_ahead(job, &plan->input);
    return HG_OK;
}

static hg_status run(hg_job *job) {
    return hg_run_steps(job, &((gauge_plan *)job->plan)->steps);
}

const hg_task hg_gauge_task = {
    .name = "gauge", .sections = {"lattice", "gauge", "flow"}, .check = check, .run = run};
