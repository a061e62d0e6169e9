/* One solve: a method reduces the residual of the reduced system, again and again, until the true
 * residual meets the tolerance. The time slices that are still not good follow. */
#include "core/timers.h"
#include "lattice/fields/complex.h"
#include "multigrid/method.h"

#include <math.h>
#include <string.h>

/* The true residual is A times the reduced one, and |A| is a little above the action's scale. */
static const double GOAL_MARGIN = 0.9;
/* Progress means that the worst residual falls by this factor. */
static const double PROGRESS = 0.7;
/* Residuals below this are at the limit of double precision, whatever the method. */
static const double ROUNDING_FLOOR = 1e-14;
/* Below this, the square of a residual is no longer a normal number. */
static const double SMALLEST_NORM = 1e-130;
static const double AUTO_SLICE_ALLOWANCE = 100;
static const double SECONDS_BETWEEN_REPORTS = 10;
enum { MAX_SLICE_ROUNDS = 200 };

typedef struct {
    hg_solver *solver;
    const hg_solve_goal *goal;
    const hg_field *x, *b;
    hg_solve_report *report;
    double source2[HG_MAX_WIDTH];
    hg_progress progress;
    double best, reported_at;
    int best_at;
} solve;

static bool meets_goals(const hg_progress *progress) {
    for (int c = 0; c < progress->x.width; c++)
        if (!(progress->norms2[c] <= progress->goals2[c]))
            return false;
    return true;
}

/* The largest relative residual, estimated from the reduced system's. */
static double worst_residual(const hg_progress *progress) {
    double worst2 = 0;
    for (int c = 0; c < progress->x.width; c++)
        worst2 = fmax(worst2, progress->weights2[c] * progress->norms2[c]);
    return sqrt(worst2);
}

double hg_digits_to_go(const hg_progress *progress) {
    double most2 = 1;
    for (int c = 0; c < progress->x.width; c++)
        if (progress->goals2[c] > 0)
            most2 = fmax(most2, progress->norms2[c] / progress->goals2[c]);
    return log10(most2) / 2;
}

bool hg_count_iteration(hg_progress *progress, const double *norms2) {
    progress->total++;
    for (int c = 0; c < progress->x.width; c++) {
        if (progress->norms2[c] > progress->goals2[c])
            progress->iterations[c] = progress->total;
        progress->norms2[c] = norms2[c];
        progress->finite &= isfinite(norms2[c]) != 0;
    }
    hg_solve_report *report = progress->report;
    if (report && report->history_length < HG_MAX_HISTORY)
        report->history[report->history_length++] = (float)worst_residual(progress);
    return !progress->finite || progress->total >= progress->limit || meets_goals(progress);
}

hg_status hg_add_correction(hg_solver *solver, const hg_progress *progress, const hg_field *terms,
                            int count, const hg_complex *factors, const double *scales) {
    const int width = progress->x.width;
    hg_complex scaled[HG_MAX_TERMS * HG_MAX_WIDTH];
    double inverses[HG_MAX_WIDTH] = {0};
    bool suits_single = true; /* in which the terms are combined */
    for (int c = 0; c < width; c++) {
        inverses[c] = scales[c] > 0 ? 1 / scales[c] : 0;
        suits_single &= scales[c] == 0 || fabs(log10(scales[c])) < 24;
    }
    for (int i = 0; i < count * width; i++)
        scaled[i] = hg_cscale(suits_single ? inverses[i % width] : 1, factors[i]);
    const hg_combination sum = {.out = suits_single ? progress->x : solver->residual,
                                .add = suits_single,
                                .terms = terms,
                                .count = count,
                                .factors = scaled};
    HG_TRY(hg_combine_from_host(&solver->blas, sum));
    return suits_single ? HG_OK
                        : hg_scale(&solver->blas, progress->x, true, inverses, solver->residual);
}

/* Leaves a parity of the true residual in the solver's, and the norms of the parities up to it on
 * each slice and in the report. Parity 0 comes first, and completes x. */
static hg_status measure_true_parity(solve *s, int parity) {
    hg_solver *solver = s->solver;
    hg_operator *op = &solver->action->base;
    hg_slices *slices = &solver->slices;
    const hg_field residual = hg_with_parity(solver->residual, parity);
    HG_TRY(parity == 0 ? hg_complete_solution(op, s->x, s->b) : HG_OK);
    HG_TRY(hg_residual(op, residual, s->b, s->x));
    HG_TRY(hg_slices_add(slices, residual));
    HG_TRY(hg_slices_collect(slices, slices->residual2));
    for (int c = 0; c < slices->width; c++) {
        double residual2 = 0;
        for (int t = 0; t < op->geometry->grid.global[3]; t++)
            residual2 += slices->residual2[t * slices->width + c];
        s->report->residuals[c] = s->source2[c] > 0 ? sqrt(residual2 / s->source2[c]) : 0;
    }
    return HG_OK;
}

static hg_status measure_true_residuals(solve *s) {
    HG_TRY(measure_true_parity(s, 0));
    return measure_true_parity(s, 1);
}

/* Columns that miss the tolerance get a goal that should meet it. */
static bool judge_true_residuals(solve *s) {
    bool converged = true;
    for (int c = 0; c < s->x[0].width; c++) {
        const double ratio = s->goal->tolerance / s->report->residuals[c];
        if (ratio >= 1)
            continue;
        converged = false;
        s->progress.goals2[c] *= GOAL_MARGIN * GOAL_MARGIN * fmax(0.25, ratio * ratio);
    }
    return converged;
}

static hg_status fail_to_converge(const solve *s, double worst) {
    const bool out_of_iterations = s->progress.total >= s->progress.limit;
    const char *remedy =
        worst < ROUNDING_FLOOR ? "Double precision allows no less: raise "
                                 "solver.tolerance"
        : out_of_iterations    ? "Raise solver.max_iterations or the quark mass"
        : s->solver->in_use == HG_CG
            ? "Raise the tolerance, or check the quark mass against the critical one"
            : "Check the quark mass against the critical one, or try "
              "solver.method = cg";
    return hg_fail(s->solver->pool.context, HG_NUMERICAL,
                   "the solver did not converge: it %s after %d iterations at a residual of about "
                   "%.1e, where solver.tolerance is %.1e. %s",
                   out_of_iterations     ? "reached solver.max_iterations"
                   : !s->progress.finite ? "broke down"
                                         : "stalled",
                   s->progress.total, worst, s->goal->tolerance, remedy);
}

/* After each new residual: reports, and recovers from a stall or fails. */
static hg_status watch_progress(solve *s) {
    hg_progress *progress = &s->progress;
    const int usual_patience = s->solver->method->patience;
    const double worst = worst_residual(progress);
    for (int c = 0; c < progress->x.width; c++)
        if (!isfinite(progress->norms2[c]))
            return hg_fail(s->solver->pool.context, HG_NUMERICAL,
                           "the solver broke down: after %d iterations, the residual holds NaN or "
                           "infinity. Check the quark mass and csw; if the job runs elsewhere, "
                           "suspect the hardware",
                           progress->total);
    if (hg_now() - s->reported_at > SECONDS_BETWEEN_REPORTS) {
        hg_log(s->solver->pool.context, "  iteration %d: residual %.1e", progress->total, worst);
        s->reported_at = hg_now();
    }
    if (worst < PROGRESS * s->best) {
        s->best = worst;
        s->best_at = progress->total;
    }
    const bool at_floor = worst < ROUNDING_FLOOR;
    if (progress->total >= progress->limit)
        return fail_to_converge(s, worst);
    if (progress->finite &&
        progress->total - s->best_at < (at_floor ? HG_MIN(usual_patience, 100) : usual_patience))
        return HG_OK;
    const hg_status status =
        at_floor ? HG_NUMERICAL : hg_solver_recover(s->solver, !progress->finite);
    if (status == HG_NUMERICAL)
        return fail_to_converge(s, worst);
    progress->finite = true;
    s->best_at = progress->total;
    return status;
}

static hg_status renew_residual(solve *s) {
    hg_solver *solver = s->solver;
    s->progress.residual = solver->residual;
    HG_TRY(hg_reduced_residual(&solver->action->base, solver->residual, solver->rhs, s->x[0],
                               s->x[1]));
    if (s->progress.is_masked)
        HG_TRY(hg_slices_mask(&solver->slices, solver->residual));
    return hg_norms2(&solver->blas, solver->residual, s->progress.norms2);
}

/* Such a source would pass for 0, or for solved, since its squares underflow. */
static hg_status refuse_tiny_sources(const solve *s) {
    hg_solver *solver = s->solver;
    double factors[HG_MAX_WIDTH];
    double norms2[HG_MAX_WIDTH];
    bool may_be_tiny = false;
    for (int c = 0; c < s->x[0].width; c++) {
        factors[c] = s->source2[c] < SMALLEST_NORM * SMALLEST_NORM ? 1e200 : 0;
        may_be_tiny |= factors[c] > 0;
    }
    for (int parity = 0; may_be_tiny && parity < 2; parity++) {
        const hg_field scaled = hg_with_parity(solver->residual, parity);
        HG_TRY(hg_scale(&solver->blas, scaled, false, factors, s->b[parity]));
        HG_TRY(hg_norms2(&solver->blas, scaled, norms2));
        for (int c = 0; c < scaled.width; c++)
            if (norms2[c] > 0)
                return hg_fail(solver->pool.context, HG_NUMERICAL,
                               "the source's norm is below 1e-130, but not 0. Scale it up");
    }
    return HG_OK;
}

static hg_status start(solve *s) {
    hg_solver *solver = s->solver;
    hg_progress *progress = &s->progress;
    const double scale = hg_action_scale(&solver->action->parameters);
    double odd2[HG_MAX_WIDTH];
    HG_TRY(hg_norms2(&solver->blas, s->b[0], s->source2));
    HG_TRY(hg_norms2(&solver->blas, s->b[1], odd2));
    for (int c = 0; c < s->x[0].width; c++) {
        s->source2[c] += odd2[c];
        if (!isfinite(s->source2[c]))
            return hg_fail(solver->pool.context, HG_NUMERICAL,
                           "the source is not finite, or its norm is above 1e154");
        progress->weights2[c] = s->source2[c] > 0 ? scale * scale / s->source2[c] : 0;
        progress->goals2[c] = pow(GOAL_MARGIN * s->goal->tolerance / scale, 2) * s->source2[c];
    }
    if (!hg_only_counts(solver->pool.context))
        HG_TRY(refuse_tiny_sources(s));
    HG_TRY(hg_reduce_source(&solver->action->base, solver->rhs, s->b, s->x[1]));
    if (!s->goal->starts_from_x) {
        HG_TRY(hg_field_zero(s->x[0]));
        return hg_norms2(&solver->blas, solver->rhs, progress->norms2);
    }
    /* A source of 0 has the solution 0, which no relative tolerance would find. */
    double kept[HG_MAX_WIDTH];
    for (int c = 0; c < s->x[0].width; c++)
        kept[c] = s->source2[c] > 0;
    HG_TRY(hg_scale(&solver->blas, s->x[0], false, kept, s->x[0]));
    HG_TRY(renew_residual(s));
    for (int c = 0; c < s->x[0].width; c++)
        if (!isfinite(progress->norms2[c]))
            return hg_fail(solver->pool.context, HG_NUMERICAL, "the initial guess is not finite");
    return HG_OK;
}

static hg_status advance(solve *s) {
    hg_method *method = s->solver->method;
    HG_TRY(hg_allow_stop(s->solver->pool.context));
    return meets_goals(&s->progress) ? HG_OK : method->advance(method, &s->progress);
}

/* Renews the residual unless the solve has converged. The odd sites hold only rounding, so a check
 * nearly always fails on the even ones, whose residual is A times the reduced one. */
static hg_status check_true_residuals(solve *s, bool *converged) {
    hg_solver *solver = s->solver;
    hg_operator *op = &solver->action->base;
    HG_TRY(measure_true_parity(s, 0));
    if (!judge_true_residuals(s)) {
        s->progress.residual = solver->residual;
        HG_TRY(op->diagonal(op, solver->residual, solver->residual, true));
        return hg_norms2(&solver->blas, solver->residual, s->progress.norms2);
    }
    HG_TRY(measure_true_parity(s, 1));
    *converged = judge_true_residuals(s);
    return *converged ? HG_OK : renew_residual(s);
}

static hg_status solve_globally(solve *s) {
    hg_progress *progress = &s->progress;
    for (;;) {
        HG_TRY(advance(s));
        bool converged = false;
        /* An estimate can lag behind the true residual, which has the last word at the limit. */
        const bool may_end = meets_goals(progress) || progress->total >= progress->limit;
        HG_TRY(may_end ? check_true_residuals(s, &converged) : renew_residual(s));
        if (converged)
            return HG_OK;
        HG_TRY(watch_progress(s));
    }
}

/* `*bad` gets the largest norm of a column's residual on its bad slices. */
static void judge_slices(solve *s, double tolerance, double *bad) {
    const hg_action_parameters *action = &s->solver->action->parameters;
    const double margin = 0.5 / hg_action_scale(action);
    *bad = 0;
    for (int c = 0; c < s->x[0].width; c++) {
        double goal2 = 0;
        const double bad2 = hg_slices_judge(&s->solver->slices, action, c, tolerance, &goal2);
        s->progress.goals2[c] = margin * margin * goal2;
        *bad = fmax(*bad, sqrt(bad2));
    }
}

/* What the user did not ask for is no reason to fail. */
static hg_status give_up_slices(const solve *s, const char *cause) {
    hg_context *context = s->solver->pool.context;
    if (s->goal->slice_tolerance != HG_AUTO_SLICE_TOLERANCE)
        return hg_fail(context, HG_NUMERICAL,
                       "some time slices miss solver.slice_tolerance, since %s. Raise it, or use a "
                       "lighter quark or a shorter lattice",
                       cause);
    hg_warn(context, "the time slices far from the source are not accurate, since %s", cause);
    return HG_OK;
}

static hg_status solve_slices(solve *s) {
    hg_slices *slices = &s->solver->slices;
    hg_progress *progress = &s->progress;
    const bool is_auto = s->goal->slice_tolerance == HG_AUTO_SLICE_TOLERANCE;
    const double tolerance =
        is_auto ? fmax(s->goal->tolerance, 10 * ROUNDING_FLOOR) : s->goal->slice_tolerance;
    progress->is_masked = true;
    progress->report = NULL;
    for (int round = 0;; round++) {
        double bad = 0;
        for (int parity = 0; parity < 2; parity++)
            HG_TRY(hg_slices_add(slices, s->x[parity]));
        HG_TRY(hg_slices_collect(slices, slices->solution2));
        judge_slices(s, is_auto && round == 0 ? AUTO_SLICE_ALLOWANCE * tolerance : tolerance, &bad);
        if (bad == 0)
            return HG_OK;
        if (bad < SMALLEST_NORM)
            return give_up_slices(s, "the propagator falls below 1e-130");
        if (round == MAX_SLICE_ROUNDS)
            return give_up_slices(s, "corrections to them do not converge");
        judge_slices(s, tolerance, &bad);
        progress->limit =
            progress->total + HG_MIN(s->goal->max_iterations, INT32_MAX - progress->total);
        HG_TRY(renew_residual(s));
        HG_TRY(advance(s));
        const hg_status status = progress->finite ? HG_OK : hg_solver_recover(s->solver, true);
        HG_TRY(status == HG_NUMERICAL ? fail_to_converge(s, worst_residual(progress)) : status);
        progress->finite = true;
        HG_TRY(measure_true_residuals(s));
    }
}

/* Takes each kind of step once, and each way to recover. */
static hg_status count_memory(solve *s) {
    hg_solver *solver = s->solver;
    s->progress.limit = 1;
    /* An earlier count went on to CG, but the real solver may first stall in this solve. */
    if (solver->in_use == HG_CG && !solver->options.recovers_by_cg)
        HG_TRY(hg_solver_choose_method(solver));
    HG_TRY(measure_true_residuals(s));
    for (int attempt = 0; attempt < 3; attempt++) {
        HG_TRY(solver->method->advance(solver->method, &s->progress));
        const bool may_grow =
            solver->in_use == HG_MULTIGRID ||
            (solver->in_use == HG_BICGSTAB && solver->options.method == HG_AUTO_METHOD);
        if (solver->options.recovers_by_cg || !may_grow)
            break;
        HG_TRY(hg_solver_recover(solver, true));
    }
    return HG_OK;
}

hg_status hg_solve(hg_solver *solver, const hg_solve_goal *goal, const hg_field x[2],
                   const hg_field b[2], hg_solve_report *report) {
    solve s = {.solver = solver,
               .goal = goal,
               .x = x,
               .b = b,
               .report = report,
               .progress = {.x = x[0],
                            .residual = solver->rhs,
                            .limit = goal->max_iterations,
                            .finite = true,
                            .report = report},
               .best = INFINITY,
               .reported_at = hg_now()};
    report->history_length = 0;
    HG_TRY(start(&s));
    s.progress.digits = hg_digits_to_go(&s.progress);
    HG_TRY(hg_only_counts(solver->pool.context) ? count_memory(&s) : solve_globally(&s));
    if (goal->slice_tolerance != 0 && !hg_only_counts(solver->pool.context))
        HG_TRY(solve_slices(&s));
    if (solver->action->parameters.open_time && !hg_only_counts(solver->pool.context))
        HG_TRY(hg_slices_clear_ends(&solver->slices, x));
    memcpy(report->iterations, s.progress.iterations, sizeof report->iterations);
    report->method = solver->in_use;
    return HG_OK;
}
