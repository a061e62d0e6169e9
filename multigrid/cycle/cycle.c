#include "multigrid/cycle/cycle.h"

#include "comm/collectives.h"
#include "core/device/watch.h"
#include "core/timers.h"
#include "multigrid/cycle/dense.h"
#include "multigrid/cycle/gather.h"
#include "multigrid/cycle/tuner.h"

#include <math.h>
#include <string.h>

/* Each number of steps has a graph of its own, so the number falls only once that is sure. */
enum { SPARE_STREAK = 3 };
/* One step usually reaches this on a coarse level. Starting with it spares the graph for two. */
static const double REACH_OF_ONE_STEP = 0.3;

double hg_working_norm(hg_field field) {
    const double numbers = (double)hg_volume(field.geometry->grid.global) * field.components / 2;
    return fmax(1, 2e-3 * sqrt(numbers));
}

double hg_low_working_norm(hg_field field) {
    return hg_working_norm(field) / 32;
}

static hg_status solve_coarse(void *self);
static hg_status apply_to_own_fields(void *self);

/* What a graph holds. */
static hg_status run_graphed_levels(void *self) {
    hg_cycle *cycle = self;
    hg_cycle_level *c = &cycle->level[cycle->graph_level];
    return c->index == cycle->first ? apply_to_own_fields(c) : solve_coarse(c);
}

static bool uses_graph(const hg_cycle *cycle) {
    return cycle->graph_level < HG_MAX_LEVELS && !cycle->pool->context->detailed_timers;
}

/* The graph for the present numbers of steps. */
static hg_status find_graph(hg_cycle *cycle, hg_cycle_graph **found) {
    hg_context *context = cycle->pool->context;
    hg_cycle_graph *graph = &cycle->graphs[cycle->level[1].fixed_steps * (HG_GCR_MAX_STEPS + 1) +
                                           cycle->level[2].fixed_steps];
    *found = graph;
    if (graph->graph)
        return HG_OK;
    HG_TRY(hg_agree(cycle->level[cycle->first].start.geometry->comm,
                    HG_ALLOCATE(cycle->pool, HG_HOST, graph->work, 1)));
    context->recording = graph->work;
    const hg_status status = hg_graph_capture(context, run_graphed_levels, cycle, &graph->graph);
    context->recording = NULL;
    return status;
}

static hg_status replay(hg_cycle *cycle) {
    hg_context *context = cycle->pool->context;
    if (!uses_graph(cycle))
        return run_graphed_levels(cycle);
    if (!cycle->has_run) { /* it opens the exchanges, which a capture cannot */
        const bool was_untimed = context->untimed;
        context->untimed = true;
        const hg_status status = run_graphed_levels(cycle);
        context->untimed = was_untimed;
        return status;
    }
    hg_cycle_graph *graph = NULL;
    HG_TRY(find_graph(cycle, &graph));
    hg_count_recording(context, graph->work);
    return hg_graph_launch(context, graph->graph);
}

/* D solution = source, roughly. */
static hg_status solve_coarse(void *self) {
    hg_cycle_level *c = self;
    const hg_level_plan *plan = &c->cycle->plan->level[c->index];
    hg_operator *op = c->level->op;
    const hg_field rhs = hg_gcr_residual(&c->solver);
    const hg_field odd = c->solution[1];
    HG_TRY(hg_reduce_source(op, rhs, c->source, odd));
    if (plan->dense) {
        HG_TRY(hg_dense_solve(c->level->dense_inverse, c->solution[0], rhs));
    } else {
        HG_TRY(hg_gcr_solve(&c->solver, c->solution[0], false, c->fixed_steps ? 0 : plan->tolerance,
                            c->fixed_steps ? c->fixed_steps : plan->max_steps));
    }
    if (op->geometry->parities == 1)
        return HG_OK;
    return op->hop(op, &(hg_hop){.out = odd, .in = c->solution[0], .b = odd, .beta = 1});
}

static hg_status restrict_source(const hg_cycle_level *c, hg_field basis, hg_field fine) {
    const hg_aggregates *aggregates = &c->level->aggregates;
    HG_TRY(hg_restrict_locally(aggregates, basis, c[1].source, fine, 0, false));
    return hg_gather_field(aggregates, c[1].source, c[1].gather_room);
}

static hg_status apply_cycle(void *self, hg_field z, hg_field r) {
    hg_cycle_level *c = self;
    hg_cycle_level *next = c + 1;
    const hg_level *level = c->level;
    const hg_aggregates *aggregates = &level->aggregates;
    const double *weights = c->index == 0 ? c->cycle->plan->start_weights : (double[]){1, 0};
    hg_context *context = z.geometry->context;
    if (c->left_basis.geometry) {
        HG_TIMED(context, "restrict", restrict_source(c, c->left_basis, r));
    } else {
        HG_TIMED(context, "diagonal", level->op->diagonal(level->op, z, r, false));
        HG_TIMED(context, "restrict", restrict_source(c, level->basis, z));
    }
    HG_TIMED(context, hg_level_name(next->index),
             next->index == c->cycle->graph_level ? replay(c->cycle) : solve_coarse(next));
    HG_TIMED(context, "prolong",
             hg_prolong_and_add(aggregates, level->basis, c->start, next->solution, r, weights));
    HG_TIMED(context, "smooth", c->smoother->apply(c->smoother, z, c->start, r));
    return HG_OK;
}

static hg_status apply_to_own_fields(void *self) {
    hg_cycle_level *c = self;
    return apply_cycle(c, c->cycle->output, c->cycle->input);
}

/* GCR gives the same input each time, but another output. A copy spares a graph for each. */
static hg_status apply_as_graph(void *self, hg_field z, hg_field r) {
    hg_cycle *cycle = ((hg_cycle_level *)self)->cycle;
    cycle->input = r;
    HG_TIMED(cycle->pool->context, "cycle", replay(cycle));
    return hg_field_copy(z, cycle->output);
}

static hg_preconditioner preconditioner_of(hg_cycle_level *c) {
    const bool is_graph = c->index == c->cycle->first && c->index == c->cycle->graph_level;
    return (hg_preconditioner){is_graph ? apply_as_graph : apply_cycle, c,
                               c->cycle->plan->precision};
}

static hg_status create_coarse_fields(hg_cycle_level *c, hg_blas *blas, int width) {
    hg_cycle *cycle = c->cycle;
    const hg_level_plan *plan = &cycle->plan->level[c->index];
    hg_operator *op = c->level->op;
    hg_field fields[6];
    HG_TRY(hg_field_create_many(
        cycle->pool, hg_field_shape(op->geometry, op->components, width, cycle->plan->precision),
        HG_COUNT_OF(fields), fields));
    c->scratch = fields[0];
    c->start = fields[1];
    for (int parity = 0; parity < 2; parity++) {
        c->source[parity] = hg_with_parity(fields[2 + parity], parity);
        c->solution[parity] = hg_with_parity(fields[4 + parity], parity);
    }
    HG_TRY(
        hg_create_gather_room(cycle->pool, &c[-1].level->aggregates, fields[0], &c->gather_room));
    HG_TIMED(cycle->pool->context, "/tune",
             hg_tune_coarse_hop(&c->level->coarse, c->solution[0], c->scratch));
    const hg_preconditioner below = preconditioner_of(c);
    HG_TRY(hg_gcr_create(cycle->pool, op, blas, c->scratch,
                         c->index < cycle->plan->levels - 1 ? &below : NULL,
                         plan->dense ? 0 : HG_MIN(plan->max_steps, HG_GCR_MAX_STEPS), &c->solver));
    c->solver.scalars.norms2 = cycle->norms2 + 2 * width * c->index;
    return HG_OK;
}

static hg_status create_smoother(hg_cycle_level *c, hg_blas *blas) {
    const hg_multigrid_plan *plan = c->cycle->plan;
    const int steps = plan->level[c->index].smoothing_steps;
    if (plan->smooths_by_gcr || (c->index > 0 && hg_has_outliers(&c->level->spectrum)))
        return hg_gcr_smoother(c->cycle->pool, c->level->op, blas, steps, c->scratch, &c->smoother);
    const hg_polynomial polynomial = plan->relaxation != 0 && c->index == 0
                                         ? hg_richardson_polynomial(steps, plan->relaxation)
                                         : hg_fit_polynomial(&c->level->spectrum, steps);
    return hg_polynomial_smoother(c->cycle->pool, c->level->op, polynomial, c->scratch,
                                  &c->smoother);
}

static hg_status create_left_basis(hg_cycle_level *c) {
    const hg_level *level = c->level;
    HG_TRY(hg_field_create(c->cycle->pool, level->basis, &c->left_basis));
    return level->op->diagonal_adjoint(level->op, c->left_basis, level->basis);
}

static size_t norms_per_level(const hg_cycle *cycle) {
    return 2 * (size_t)cycle->level[cycle->first].start.width;
}

static hg_status prepare_to_run_ahead(hg_cycle *cycle) {
    enum { NORMS = HG_MAX_LEVELS * 2 * HG_MAX_WIDTH };
    _Static_assert(HG_COUNT_OF(cycle->steps) * NORMS <= HG_WATCH_READINGS, "the norms must fit");
    hg_context *context = cycle->pool->context;
    if (hg_only_counts(context))
        return HG_OK;
    HG_TRY(hg_watch_create(context));
    for (int i = 0; i < HG_COUNT_OF(cycle->steps); i++) {
        cycle->steps[i].norms2 = context->device.watch->readings + (ptrdiff_t)i * NORMS;
        HG_TRY(hg_event_create(context, &cycle->steps[i].copied));
    }
    cycle->can_run_ahead = true;
    return HG_OK;
}

/* GCR on the coarsest level takes too many steps to fix their number. A fine level that one rank
 * holds has long kernels, which gain nothing from a graph. */
static hg_status fix_steps(hg_cycle *cycle, bool uses_graphs) {
    const hg_multigrid_plan *plan = cycle->plan;
    const hg_field top = cycle->level[cycle->first].start;
    hg_context *context = cycle->pool->context;
    if (!context->device.is_gpu || !plan->level[plan->levels - 1].dense)
        return HG_OK;
    for (int index = plan->levels - 1; index > cycle->first; index--) {
        const hg_level_plan *level = &plan->level[index];
        const int steps = uses_graphs && level->tolerance >= REACH_OF_ONE_STEP ? 1 : 2;
        if (index < plan->levels - 1)
            cycle->level[index].fixed_steps = HG_MIN(steps, level->max_steps);
        if (uses_graphs && hg_volume(level->grid.ranks) == 1)
            cycle->graph_level = index;
    }
    if (!uses_graphs || !top.geometry->split_directions || context->detailed_timers ||
        !(hg_only_counts(context) || hg_can_capture(top.geometry->comm)))
        return HG_OK;
    cycle->graph_level = cycle->first;
    HG_TRY(hg_agree(top.geometry->comm, prepare_to_run_ahead(cycle)));
    return hg_field_create(cycle->pool, top, &cycle->output);
}

hg_status hg_cycle_create(hg_pool *pool, hg_hierarchy *hierarchy, hg_cycle_request request,
                          hg_cycle *cycle) {
    const hg_multigrid_plan *plan = &hierarchy->plan;
    const hg_field room = request.room;
    const int first = request.first;
    const int width = room.width;
    *cycle = (hg_cycle){.pool = pool, .plan = plan, .first = first, .graph_level = HG_MAX_LEVELS};
    HG_TRY(hg_agree(room.geometry->comm,
                    HG_ALLOCATE(pool, HG_DEVICE, cycle->norms2, 2 * width * HG_MAX_LEVELS)));
    for (int index = first; index < plan->levels; index++) {
        hg_cycle_level *c = &cycle->level[index];
        *c = (hg_cycle_level){.cycle = cycle,
                              .level = &hierarchy->level[index],
                              .index = index,
                              .scratch = hg_field_within(room, plan->precision, 0),
                              .start = hg_field_within(room, plan->precision, 1)};
        if (index > first)
            HG_TRY(create_coarse_fields(c, hierarchy->blas, width));
        if (index < plan->levels - 1)
            HG_TRY(create_smoother(c, hierarchy->blas));
    }
    HG_TRY(request.keeps_left_basis ? create_left_basis(&cycle->level[0]) : HG_OK);
    HG_TRY(fix_steps(cycle, request.uses_graphs));
    const hg_preconditioner preconditioner = preconditioner_of(&cycle->level[first]);
    HG_TRY(hg_gcr_create(pool, hierarchy->level[first].op, hierarchy->blas,
                         hg_field_within(room, request.precision, 0), &preconditioner,
                         request.steps, &cycle->gcr));
    cycle->gcr.scalars.norms2 = cycle->norms2;
    return HG_OK;
}

void hg_cycle_destroy(hg_cycle *cycle) {
    for (int i = 0; i < HG_COUNT_OF(cycle->graphs); i++) {
        if (cycle->graphs[i].graph)
            hg_graph_destroy(cycle->pool->context, cycle->graphs[i].graph);
        cycle->graphs[i].graph = NULL;
    }
    for (int i = 0; i < HG_COUNT_OF(cycle->steps); i++) {
        if (cycle->steps[i].copied)
            hg_event_destroy(cycle->pool->context, cycle->steps[i].copied);
        cycle->steps[i].copied = NULL;
    }
}

static void adapt_steps(hg_cycle_level *c, int taken, const double *norms2) {
    const int width = c->scratch.width;
    double worst2 = 0;
    for (int column = 0; column < width; column++)
        worst2 = fmax(worst2, norms2[width + column] / norms2[column]); /* skips 0 / 0 */
    const double exact =
        taken * 2 * log(c->cycle->plan->level[c->index].tolerance) / log(fmin(worst2, 0.99));
    const int needed = (int)fmin(fmax(ceil(exact), 1), c->solver.capacity);
    c->spare_streak = needed < c->fixed_steps ? c->spare_streak + 1 : 0;
    if (needed > c->fixed_steps || c->spare_streak == SPARE_STREAK) {
        c->fixed_steps = needed;
        c->spare_streak = 0;
    }
}

hg_status hg_cycle_queue_step(hg_cycle *cycle) {
    hg_context *context = cycle->pool->context;
    hg_queued_step *step = &cycle->steps[cycle->queued++ % 2];
    for (int index = 0; index < HG_MAX_LEVELS; index++)
        step->fixed_steps[index] = cycle->level[index].fixed_steps;
    HG_TRY(hg_gcr_step(&cycle->gcr));
    if (cycle->can_run_ahead) {
        HG_TRY(hg_copy_on(context, context->device.stream, step->norms2, cycle->norms2,
                          sizeof *step->norms2 * HG_MAX_LEVELS * norms_per_level(cycle)));
        HG_TRY(hg_event_record(context, step->copied, context->device.stream));
    }
    hg_cycle_graph *first_graph = NULL;
    if (!cycle->has_run && uses_graph(cycle)) /* while the GPU is busy */
        HG_TRY(find_graph(cycle, &first_graph));
    cycle->has_run = true;
    return HG_OK;
}

hg_status hg_cycle_await_step(hg_cycle *cycle, double *norms2) {
    hg_context *context = cycle->pool->context;
    const hg_queued_step *step = &cycle->steps[cycle->awaited++ % 2];
    const size_t count = norms_per_level(cycle);
    double read[HG_MAX_LEVELS * 2 * HG_MAX_WIDTH];
    for (size_t i = 0; hg_only_counts(context) && i < HG_MAX_LEVELS * count; i++)
        read[i] = 1;
    const double *all = cycle->can_run_ahead ? step->norms2 : read;
    HG_TRY(cycle->can_run_ahead ? hg_event_synchronize(context, step->copied)
                                : hg_copy_and_wait(context, read, cycle->norms2,
                                                   sizeof *read * HG_MAX_LEVELS * count));
    memcpy(norms2, all, sizeof *all * count);
    for (int index = 1; index < HG_MAX_LEVELS; index++)
        if (step->fixed_steps[index])
            adapt_steps(&cycle->level[index], step->fixed_steps[index], all + index * count);
    return HG_OK;
}

hg_status hg_cycle_step(hg_cycle *cycle, double *norms2) {
    HG_TRY(hg_cycle_queue_step(cycle));
    return hg_cycle_await_step(cycle, norms2);
}
