/* The outer iteration of multigrid: flexible GCR, preconditioned by the cycle. In single precision
 * it restarts by itself. In 16 bits it returns at each restart, for the true residual. */
#include "multigrid/multigrid.h"

#include <math.h>
#include <string.h>

/* After a restart that gained less, the solver gets to look at the true residual. */
static const double POOR_REDUCTION = 0.1;
/* Rounding leaves about this much noise in the 16-bit residual of a light quark. */
static const double TRUSTED_IN_HALF = 2e-3;
/* From further above the goal than the first, that noise would fail the check of the true residual.
 * GCR then restarts at the second, from where one more step will do. */
static const double REACH_IN_HALF = 200, LAST_STEP = 4;
static const double GAIN_MARGIN = 1.5;
/* The hops' spectral radius is about 1 at the critical mass. Beyond these, eigenvalues surround 0,
 * and no setup mends such a pace. Measured on quenched fields with beta from 5.6 to 6.0. */
static const double HOPELESS_PACE = 30, PAST_CRITICAL = 1.15, FAR_PAST_CRITICAL = 1.4;

typedef struct {
    hg_multigrid *m;
    hg_progress *progress;
    hg_due_rounds *due;
    double scales[HG_MAX_WIDTH];  /* GCR works on the residual times these */
    double floors2[HG_MAX_WIDTH]; /* norms at which trust in GCR's residual ends */
    bool is_done;
} iteration;

/* A caller that has gone past its announced work is expected to do as much again. */
static double digits_ahead(const hg_multigrid *m, const hg_progress *progress) {
    const hg_solver_options *options = &m->solver->options;
    const double announced = ceil(options->propagators * HG_SPINOR_COMPONENTS / options->columns);
    const double later = announced >= m->solves ? announced - m->solves : m->solves_of_quark - 1;
    return hg_digits_to_go(progress) + later * progress->digits;
}

static bool is_hopeless(const hg_multigrid *m, double pace) {
    const bool has_done_its_best =
        m->improvement.rounds > 0 && m->hierarchy.plan.precision != HG_HALF;
    const double radius = hg_spectral_radius(&m->hierarchy.level[0].spectrum);
    return pace > HOPELESS_PACE && radius > (has_done_its_best ? PAST_CRITICAL : FAR_PAST_CRITICAL);
}

static void watch_pace(iteration *it, double digits) {
    const hg_progress *progress = it->progress;
    hg_improvement *improvement = &it->m->improvement;
    if (progress->is_masked || !progress->finite || progress->total >= progress->limit)
        return;
    hg_note_iteration(improvement, digits);
    it->due->pace = hg_pace(improvement);
    it->m->is_hopeless = hg_digits_to_go(progress) > 0 && is_hopeless(it->m, it->due->pace);
    it->due->rounds = hg_rounds_that_pay(improvement, digits_ahead(it->m, progress));
    it->is_done |= it->due->rounds > 0 || it->m->is_hopeless;
}

/* Whether the step that is running will surely not be the last, even if it gains more than the one
 * before. A wrong guess costs one step, which still counts. */
static bool expects_more_steps(const iteration *it) {
    const hg_progress *progress = it->progress;
    const double reach = GAIN_MARGIN * it->m->last_gain;
    for (int c = 0; c < progress->x.width; c++)
        if (it->floors2[c] > progress->norms2[c] * pow(0.01, reach))
            return false;
    return hg_digits_to_go(progress) > reach && progress->total + 1 < progress->limit;
}

static bool wants_step(const iteration *it, int running) {
    const hg_multigrid *m = it->m;
    return !it->is_done && m->cycle.gcr.steps < m->cycle.gcr.capacity &&
           (running == 0 || (running == 1 && m->cycle.can_run_ahead && expects_more_steps(it)));
}

static hg_status fill_gcr(iteration *it) {
    hg_multigrid *m = it->m;
    hg_progress *progress = it->progress;
    const int width = progress->x.width;
    double slowest2 = 0;
    for (int running = 0; running > 0 || wants_step(it, 0); running--) {
        double norms2[2 * HG_MAX_WIDTH];
        for (; wants_step(it, running); running++)
            HG_TRY(hg_cycle_queue_step(&m->cycle));
        HG_TRY(hg_cycle_await_step(&m->cycle, norms2));
        const bool is_extra = it->is_done;
        const double digits_before = hg_digits_to_go(progress);
        slowest2 = 0;
        for (int c = 0; c < width; c++) {
            if (progress->norms2[c] > progress->goals2[c])
                slowest2 = fmax(slowest2, norms2[width + c] / norms2[c]);
            norms2[c] = it->scales[c] > 0 ? norms2[width + c] / it->scales[c] / it->scales[c] : 0;
            it->is_done |= norms2[c] < it->floors2[c];
        }
        it->is_done |= hg_count_iteration(progress, norms2);
        m->last_gain = digits_before - hg_digits_to_go(progress);
        if (!is_extra)
            watch_pace(it, m->last_gain);
    }
    it->is_done |=
        slowest2 > POOR_REDUCTION * POOR_REDUCTION || m->cycle.gcr.scratch.precision == HG_HALF;
    return HG_OK;
}

static hg_status add_correction(const iteration *it) {
    const hg_gcr *gcr = &it->m->cycle.gcr;
    hg_context *context = it->m->pool.context;
    hg_complex factors[HG_GCR_MAX_STEPS * HG_MAX_WIDTH];
    if (hg_only_counts(context))
        return HG_OK;
    HG_TRY(hg_copy_and_wait(context, factors, gcr->scalars.solution,
                            sizeof *factors * (size_t)gcr->steps * (size_t)gcr->scratch.width));
    if (gcr->projector.apply)
        HG_TRY(hg_add_lone_mode(it->m, it->progress, factors, it->scales));
    return hg_add_correction(it->m->solver, it->progress, gcr->directions, gcr->steps, factors,
                             it->scales);
}

/* Gives GCR the residual, which holds the present scales, at a working norm. */
static hg_status start_gcr(iteration *it, hg_field residual) {
    hg_multigrid *m = it->m;
    const hg_progress *progress = it->progress;
    const hg_multigrid_plan *plan = &m->hierarchy.plan;
    /* A residual in 16 bits needs the range below the working norm to fall into. */
    const double norm = plan->precision != plan->outer_precision ? hg_low_working_norm(residual)
                                                                 : hg_working_norm(residual);
    double factors[HG_MAX_WIDTH];
    for (int c = 0; c < residual.width; c++) {
        const double scale = progress->norms2[c] > 0 ? norm / sqrt(progress->norms2[c]) : 0;
        factors[c] = scale > 0 ? scale / it->scales[c] : 0;
        it->scales[c] = scale;
    }
    m->cycle.gcr.steps = 0;
    HG_TRY(hg_scale(&m->solver->blas, hg_gcr_residual(&m->cycle.gcr), false, factors, residual));
    const bool continues = m->has_kept_correction && progress->total > 0 && !progress->is_masked;
    m->has_kept_correction = false;
    return continues ? hg_gcr_step_along_kept(&m->cycle.gcr) : HG_OK;
}

/* 0 if GCR may go all the way to the goal. */
static double find_floor2(const hg_multigrid *m, double norm2, double goal2) {
    if (m->hierarchy.plan.outer_precision != HG_HALF) {
        const double floor2 = HG_TRUSTED_REDUCTION * HG_TRUSTED_REDUCTION * norm2;
        return floor2 < 4 * goal2 ? 0 : floor2;
    }
    if (norm2 < REACH_IN_HALF * REACH_IN_HALF * goal2)
        return 0;
    return fmax(TRUSTED_IN_HALF * TRUSTED_IN_HALF * norm2, LAST_STEP * LAST_STEP * goal2);
}

hg_status hg_multigrid_iterate(hg_multigrid *m, hg_progress *progress, hg_due_rounds *due) {
    const bool keeps = m->hierarchy.plan.keeps_correction;
    if (progress->total == 0 || progress->is_masked)
        m->last_gain = INFINITY;
    iteration it = {.m = m, .progress = progress, .due = due};
    memcpy(m->starts2, progress->norms2, sizeof m->starts2);
    for (int c = 0; c < progress->x.width; c++) {
        it.scales[c] = 1;
        it.floors2[c] = find_floor2(m, progress->norms2[c], progress->goals2[c]);
    }
    for (hg_field residual = progress->residual; !it.is_done;
         residual = hg_gcr_residual(&m->cycle.gcr)) {
        HG_TRY(start_gcr(&it, residual));
        HG_TRY(fill_gcr(&it));
        if (!progress->finite)
            break;
        HG_TRY(add_correction(&it));
        if (keeps || !it.is_done)
            HG_TRY(hg_gcr_restart(&m->cycle.gcr, keeps));
        m->has_kept_correction = keeps;
    }
    memcpy(m->estimates2, progress->norms2, sizeof m->estimates2);
    if (progress->finite && hg_digits_to_go(progress) > 0 && !progress->is_masked && !due->rounds &&
        hg_may_deflate(m))
        due->search = hg_search_pays(&m->improvement, digits_ahead(m, progress));
    return HG_OK;
}
