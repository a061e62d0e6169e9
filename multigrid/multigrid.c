/* The life of a multigrid method: its first setup, the rounds that improve it, the changes that
 * follow a new quark or new links, and the setups that replace one which has failed. */
#include "multigrid/multigrid.h"

#include "core/timers.h"
#include "multigrid/gathering.h"
#include "multigrid/setup/setup.h"
#include "multigrid/setup/stored_vectors.h"

/* More iterations than this for a digit mean a rough field or a very light quark. */
static const double ROUGH_PACE = 4.5;
/* After a round, more than this may be due to a lone mode. */
static const double SUSPECT_PACE = 8;
/* 16 bits no longer do once the true residual is many times the estimate, and has hardly fallen.
 * A drift alone is rounding noise, which the next iteration smooths away. */
static const double MOST_DRIFT = 10, LEAST_GAIN = 10;
/* Narrower batches leave no room for a long GCR on the vectors. */
enum { WIDE_BATCH = 8, PATIENCE = 30 };

static void release_cycle(hg_multigrid *m) {
    m->is_set_up = m->has_kept_correction = false;
    hg_cycle_destroy(&m->cycle);
    hg_pool_release(&m->pool);
}

static hg_status create_cycle(hg_multigrid *m) {
    const hg_multigrid_plan *plan = &m->hierarchy.plan;
    const hg_cycle_request request = {.room = m->solver->residual,
                                      .precision = plan->outer_precision,
                                      .steps = plan->restart,
                                      .uses_graphs = true,
                                      .keeps_left_basis = plan->outer_precision == HG_HALF &&
                                                          m->solver->options.columns >= WIDE_BATCH};
    HG_TRY(hg_cycle_create(&m->pool, &m->hierarchy, request, &m->cycle));
    m->cycle.gcr.projector = hg_deflating_projector(m);
    m->is_set_up = true;
    return HG_OK;
}

static hg_status take_rounds(hg_multigrid *m, int rounds) {
    m->hierarchy.may_stop = false;
    for (int round = 0; round < rounds; round++)
        HG_TRY(hg_set_up(&m->hierarchy, HG_BY_INVERSION));
    HG_TIMED(m->pool.context, "allocate", create_cycle(m));
    return HG_OK;
}

static hg_status create_levels(hg_multigrid *m, const hg_multigrid_plan *plan,
                               const hg_spectrum *spectrum) {
    hg_solver *solver = m->solver;
    hg_hierarchy *h = &m->hierarchy;
    m->improvement = hg_improvement_start(solver->options.columns);
    HG_TIMED(m->pool.context, "allocate",
             hg_hierarchy_create(&solver->action->base, plan, &solver->blas,
                                 solver->options.seed + m->is_safe, h));
    h->twisted_mass = hg_action_twisted_mass(&solver->action->parameters);
    h->may_stop = !solver->is_created; /* a solver that is in use must survive a stop */
    if (spectrum)
        h->level[0].spectrum = *spectrum;
    else
        HG_TIMED(m->pool.context, "probe", hg_probe_level(h, 0));
    return HG_OK;
}

static hg_status set_up(hg_multigrid *m, const hg_multigrid_plan *plan,
                        const hg_spectrum *spectrum) {
    hg_hierarchy *h = &m->hierarchy;
    const hg_vector_store stored = m->solver->options.stored;
    HG_TRY(create_levels(m, plan, spectrum));
    HG_TRY(stored.move && !m->is_safe ? hg_set_up_from_store(h, stored)
                                      : hg_set_up(h, HG_FROM_NOISE));
    return take_rounds(m, plan->level[0].rounds);
}

static hg_status recall_in_single(hg_pool *pool, const hg_level *fine, hg_field *vectors) {
    hg_pool scratch = {.context = pool->context};
    hg_field narrow;
    HG_TRY(hg_field_create(pool, hg_with_precision(fine->basis, HG_SINGLE), vectors));
    hg_status status = hg_field_create(&scratch, fine->basis, &narrow);
    if (status == HG_OK)
        status = hg_recall_vectors(fine, narrow);
    if (status == HG_OK)
        status = hg_field_copy(*vectors, narrow);
    hg_pool_release(&scratch);
    return status;
}

static hg_status move_vectors(hg_pool *pool, hg_multigrid *m, const hg_multigrid_plan *plan) {
    hg_field vectors;
    HG_TRY(recall_in_single(pool, &m->hierarchy.level[0], &vectors));
    hg_hierarchy_destroy(&m->hierarchy);
    HG_TRY(create_levels(m, plan, NULL));
    return hg_set_up_from(&m->hierarchy, vectors);
}

/* A new hierarchy in place of the present one. */
static hg_status replace_levels(hg_multigrid *m, const hg_multigrid_plan *plan,
                                bool keeps_vectors) {
    release_cycle(m);
    m->deflation_failed |= m->lone_mode.is_found;
    hg_lone_mode_release(&m->lone_mode);
    if (!keeps_vectors) {
        hg_hierarchy_destroy(&m->hierarchy);
        return set_up(m, plan, NULL);
    }
    hg_pool pool = {.context = m->pool.context};
    const hg_status status = move_vectors(&pool, m, plan);
    hg_pool_release(&pool);
    return status == HG_OK ? take_rounds(m, 0) : status;
}

/* A setup that fails leaves its timers open, and the solver goes on. */
static hg_status close_timers(hg_multigrid *m, int depth, hg_status status) {
    if (status == HG_NUMERICAL)
        HG_TRY(hg_timer_unwind(m->pool.context, depth));
    return status;
}

static hg_status check_set_up(const hg_multigrid *m) {
    if (m->is_set_up)
        return HG_OK;
    return hg_fail(m->pool.context, HG_NUMERICAL,
                   "multigrid could not be set up again after a stall. Create another solver");
}

static hg_status set_up_again(hg_multigrid *m, const hg_multigrid_plan *plan, bool keeps_vectors) {
    hg_context *context = m->pool.context;
    const int depth = hg_timer_depth(context);
    HG_TRY(hg_timer_start(context, "/setup"));
    HG_TRY(close_timers(m, depth, replace_levels(m, plan, keeps_vectors)));
    return hg_timer_stop(context);
}

static bool is_in_16_bits(const hg_multigrid *m) {
    return m->hierarchy.plan.precision == HG_HALF;
}

/* Rounding to 16 bits moves an eigenvalue of D by up to about 1e-4. One that is nearer to 0 than
 * that spoils the coarse correction, and does so the more, the better the vectors have found it. */
static hg_status leave_16_bits(hg_multigrid *m) {
    hg_multigrid_plan plan = m->hierarchy.plan;
    hg_widen_cycle(&plan, !m->solver->options.recovers_by_cg);
    HG_TRY(set_up_again(m, &plan, m->hierarchy.has_vectors));
    m->improvement.takes_single_rounds = true; /* the vectors are good already, and rounds dear */
    hg_note_new_solve(&m->improvement); /* it starts slowly while GCR cleans up the lone mode */
    return HG_OK;
}

static hg_status try_deflation(hg_multigrid *m) {
    hg_context *context = m->pool.context;
    const int depth = hg_timer_depth(context);
    release_cycle(m);
    HG_TRY(hg_timer_start(context, "/setup"));
    HG_TRY(close_timers(m, depth, hg_start_deflating(m)));
    m->improvement.has_backfired &= !m->lone_mode.is_found;
    HG_TRY(take_rounds(m, 0));
    return hg_timer_stop(context);
}

static hg_status improve(hg_multigrid *m, hg_due_rounds due) {
    hg_context *context = m->pool.context;
    if (m->improvement.rounds > due.rounds && due.pace > SUSPECT_PACE && hg_may_deflate(m)) {
        HG_TRY(try_deflation(m));
        if (m->lone_mode.is_found)
            return HG_OK;
    }
    if (m->improvement.has_backfired && is_in_16_bits(m)) {
        hg_log(context,
               "multigrid takes %.1f iterations for each digit in 16 bits; going on in single "
               "precision",
               due.pace);
        return leave_16_bits(m);
    }
    hg_log(context, "multigrid takes %.1f iterations for each digit; improving its setup",
           due.pace);
    release_cycle(m);
    if (m->improvement.has_backfired && m->lone_mode.is_found) { /* so it was not alone */
        m->deflation_failed = true;
        HG_TRY(hg_stop_deflating(m));
    }
    for (int round = 0; due.pace > ROUGH_PACE && round < due.rounds; round++)
        hg_harden_plan(&m->hierarchy.plan, !m->solver->options.recovers_by_cg);
    for (int index = 1; !m->hierarchy.plan.narrows_links && index < HG_MAX_LEVELS; index++)
        hg_coarse_widen(&m->hierarchy.level[index].coarse);
    const int depth = hg_timer_depth(context);
    HG_TRY(hg_timer_start(context, "/setup"));
    HG_TRY(close_timers(m, depth, take_rounds(m, due.rounds)));
    return hg_timer_stop(context);
}

static hg_status count_improvements(hg_multigrid *m) {
    const hg_due_rounds due = {.rounds = 1, .pace = 2 * ROUGH_PACE};
    if (is_in_16_bits(m)) {
        HG_TRY(improve(m, due));
        HG_TRY(leave_16_bits(m));
    }
    HG_TRY(hg_may_deflate(m) ? try_deflation(m) : HG_OK);
    return improve(m, due);
}

static bool has_drifted(const hg_multigrid *m, const hg_progress *progress) {
    if (m->hierarchy.plan.outer_precision != HG_HALF || progress->total == 0 || progress->is_masked)
        return false;
    for (int c = 0; c < progress->x.width; c++)
        if (progress->norms2[c] > progress->goals2[c] &&
            progress->norms2[c] > MOST_DRIFT * MOST_DRIFT * m->estimates2[c] &&
            progress->norms2[c] > m->starts2[c] / (LEAST_GAIN * LEAST_GAIN))
            return true;
    return false;
}

static hg_status widen_outer_iteration(hg_multigrid *m) {
    release_cycle(m);
    hg_widen_plan(&m->hierarchy.plan);
    return create_cycle(m);
}

static hg_status advance(hg_method *self, hg_progress *progress) {
    hg_multigrid *m = (hg_multigrid *)self;
    HG_TRY(check_set_up(m));
    if (progress->total == 0) {
        m->solves++;
        m->solves_of_quark++;
        hg_note_new_solve(&m->improvement);
    }
    if (has_drifted(m, progress))
        HG_TRY(widen_outer_iteration(m));
    hg_due_rounds due = {0};
    HG_TRY(hg_multigrid_iterate(m, progress, &due));
    if (hg_only_counts(m->pool.context))
        return count_improvements(m);
    if (!progress->finite && m->hierarchy.plan.outer_precision == HG_HALF) {
        progress->finite = true; /* an overflow, which the lower norm of a wide residual avoids */
        HG_TRY(widen_outer_iteration(m));
    }
    const hg_status status = m->is_hopeless   ? HG_NUMERICAL
                             : due.rounds > 0 ? improve(m, due)
                             : due.search     ? try_deflation(m)
                                              : HG_OK;
    /* Such a quark, or an improvement that broke down, is met like any other breakdown. */
    progress->finite &= status != HG_NUMERICAL;
    return status == HG_NUMERICAL ? HG_OK : status;
}

static hg_status set_up_more_safely(hg_multigrid *m, bool broke_down) {
    hg_context *context = m->pool.context;
    if (is_in_16_bits(m)) {
        hg_warn(context, "multigrid has %s in 16 bits; setting it up again in single precision",
                broke_down ? "broken down" : "stalled");
        const hg_status status = leave_16_bits(m);
        if (status != HG_NUMERICAL)
            return status;
    }
    if (m->is_safe || m->solver->options.recovers_by_cg)
        return HG_NUMERICAL;
    hg_warn(context, "multigrid has stalled; setting it up again in single precision, with GCR as "
                     "the smoother");
    hg_multigrid_plan plan = m->hierarchy.plan;
    m->is_safe = true;
    hg_make_plan_safe(&plan);
    return set_up_again(m, &plan, false);
}

static hg_status recover(hg_method *self, bool broke_down) {
    hg_multigrid *m = (hg_multigrid *)self;
    const hg_status status = m->is_hopeless ? HG_NUMERICAL : set_up_more_safely(m, broke_down);
    if (status == HG_NUMERICAL)
        hg_warn(m->pool.context, "%s; going on with CG, which is slow",
                m->is_hopeless ? "this quark lies too far past the critical mass for multigrid"
                : m->solver->options.recovers_by_cg
                    ? "multigrid has stalled, and there is too little memory for a safer setup"
                    : "multigrid has stalled again");
    return status;
}

static hg_status change_levels(hg_multigrid *m, const hg_operator_change *change) {
    hg_hierarchy *h = &m->hierarchy;
    release_cycle(m);
    HG_TRY(hg_stop_deflating(m));
    m->solves_of_quark = 0;
    h->level[0].op = &m->solver->action->base;
    if (change->is_shift) {
        HG_TRY(hg_hierarchy_shift(h, change->shift));
    } else {
        h->twisted_mass = hg_action_twisted_mass(&m->solver->action->parameters);
        m->improvement = hg_improvement_start(m->solver->options.columns);
        m->had_lone_mode = m->deflation_failed = false;
        HG_TRY(hg_probe_level(h, 0));
        HG_TRY(hg_set_up(h, HG_BY_RELAXATION));
    }
    if (m->had_lone_mode && hg_may_deflate(m))
        HG_TRY(hg_start_deflating(m));
    return create_cycle(m);
}

static hg_status follow(hg_method *self, const hg_operator_change *change) {
    hg_multigrid *m = (hg_multigrid *)self;
    HG_TRY(check_set_up(m));
    const int depth = hg_timer_depth(m->pool.context);
    return close_timers(m, depth, change_levels(m, change));
}

static void destroy(hg_method *self) {
    hg_multigrid *m = (hg_multigrid *)self;
    release_cycle(m);
    hg_lone_mode_release(&m->lone_mode);
    hg_hierarchy_destroy(&m->hierarchy);
    hg_pool_release(&m->own);
}

hg_status hg_multigrid_save_vectors(hg_method *method, hg_vector_store store) {
    hg_multigrid *m = (hg_multigrid *)method;
    HG_TRY(check_set_up(m));
    release_cycle(m);
    HG_TRY(hg_save_vectors(&m->hierarchy, store));
    return create_cycle(m);
}

hg_status hg_multigrid_method(hg_solver *solver, const hg_spectrum *spectrum) {
    hg_context *context = solver->pool.context;
    hg_pool own = {.context = context};
    hg_multigrid *m = NULL;
    const hg_status allocated = HG_ALLOCATE(&own, HG_HOST, m, 1);
    if (m) {
        m->base = (hg_method){advance, follow, recover, destroy, PATIENCE};
        m->solver = solver;
        m->own = own;
        m->pool.context = context;
        solver->method = &m->base;
    }
    HG_TRY(hg_agree(solver->residual.geometry->comm, allocated));
    if (solver->options.measures_gathering)
        HG_TRY(hg_gather_by_measurement(solver->residual.geometry->comm, solver->options.columns,
                                        &solver->options.plan));
    hg_multigrid_plan plan = solver->options.plan;
    if (solver->options.columns < WIDE_BATCH)
        hg_shrink_rounds(&plan);
    const int depth = hg_timer_depth(context);
    return m ? close_timers(m, depth, set_up(m, &plan, spectrum)) : allocated;
}
