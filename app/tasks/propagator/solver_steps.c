/* The steps that build an operator and set up its solver, and the use of that solver. */
#include "app/tasks/propagator/needs.h"
#include "app/tasks/propagator/stored_setup.h"
#include "core/timers.h"

typedef struct {
    const hg_solver_plan *solver;
} arguments;

static const hg_solver_plan *solver_of(const hg_step *step) {
    return ((const arguments *)step->arguments)->solver;
}

/* Reads the geometry and the links. The product is a pointer to the action. */
static hg_status build_operator(hg_job *job, hg_step *step) {
    const hg_quark_plan *quark = solver_of(step)->lightest;
    const hg_gauge *links = step->reads[1]->product;
    if (links->links.open_time && !quark->action.open_time)
        return hg_config_fail(job->context, quark->section, &quark->section->quark.boundary_t,
                              "%s has open boundaries in time. Set quark.boundary_t = open",
                              job->config->gauge.file);
    return hg_action_create(step->reads[0]->product, links, &quark->action,
                            (hg_action **)step->product);
}

static void release_operator(void *product) {
    hg_action_destroy(*(hg_action **)product);
}

static hg_step *need_operator(const hg_outline *outline, const hg_quark_plan *quark) {
    static const hg_step_kind KIND = {.run = build_operator,
                                      .timer = "operator",
                                      .argument_bytes = sizeof(arguments),
                                      .product_bytes = sizeof(hg_action *),
                                      .release = release_operator,
                                      .borrows = true};
    hg_step *geometry = hg_need_geometry(outline);
    return hg_need_shared_step(
        outline->steps, (hg_step){.kind = &KIND,
                                  .reads = {geometry, hg_need_operator_links(outline, quark)},
                                  .arguments = &(arguments){quark->solver}});
}

/* Reads the operator, and any stored setup. */
static hg_status set_up(hg_job *job, hg_step *step) {
    const hg_propagator_plan *plan = job->plan;
    hg_context *context = job->context;
    hg_solver *solver = step->product;
    hg_action *action = *(hg_action **)step->reads[0]->product;
    hg_solver_request request = solver_of(step)->request;
    request.propagators = step->solves_ahead / (job->shares_parts ? job->teams : 1);
    hg_solver_options options;
    HG_TRY(hg_plan_solver(context, &plan->gauge.grid, job->on_gpu, &request, &options));
    hg_apply_fit(&plan->fit, &options);
    if (step->reads[1]) {
        const hg_stored_setup *stored = step->reads[1]->product;
        hg_log(context, "reading the multigrid setup from %s", stored->path);
        options.stored = stored->store;
    }
    const double start = hg_now();
    HG_TRY(hg_solver_create(action, &options, solver));
    if (solver->in_use == HG_MULTIGRID) {
        hg_log_plan(context, &solver->options.plan);
        hg_log(context, "multigrid setup: %.3f s", hg_now() - start);
    }
    return HG_OK;
}

static void release_solver(void *product) {
    hg_solver_destroy(product);
}

hg_step *hg_need_solver(const hg_outline *outline, const hg_quark_plan *quark) {
    static const hg_step_kind KIND = {.run = set_up,
                                      .timer = "setup",
                                      .argument_bytes = sizeof(arguments),
                                      .product_bytes = sizeof(hg_solver),
                                      .release = release_solver,
                                      .borrows = true,
                                      .is_long = true};
    hg_step *stored = hg_need_stored_setup(outline, quark->solver);
    return hg_need_shared_step(outline->steps,
                               (hg_step){.kind = &KIND,
                                         .reads = {need_operator(outline, quark), stored},
                                         .arguments = &(arguments){quark->solver}});
}

hg_status hg_turn_solver(hg_solver *solver, const hg_quark_plan *quark, bool adjoint) {
    const hg_action_parameters *now = &solver->action->parameters;
    const hg_action_parameters wanted = adjoint ? hg_action_adjoint(&quark->action) : quark->action;
    if (hg_action_heaviness(now) != hg_action_heaviness(&wanted) ||
        hg_action_twisted_mass(now) != hg_action_twisted_mass(&wanted))
        HG_TIMED(solver->pool.context, "/setup", hg_solver_set_quark(solver, &wanted));
    return HG_OK;
}

typedef struct {
    hg_solver *solver;
    const hg_quark_plan *quark;
    hg_field x[2], b[2];
    hg_solve_report report;
} inversion;

static hg_status invert(void *owner, const hg_field x[2], const hg_field b[2]) {
    inversion *self = owner;
    hg_context *context = self->solver->pool.context;
    HG_TIMED(context, "solve",
             hg_fail_within(context,
                            hg_solve(self->solver, &self->quark->goal, x, b, &self->report),
                            "quark %d", self->quark->number));
    return HG_OK;
}

hg_status hg_make_inverter(hg_pool *pool, hg_solver *solver, const hg_quark_plan *quark,
                           bool adjoint, hg_inverter *inverter) {
    hg_geometry *geometry = solver->action->base.geometry;
    const int columns = solver->options.columns;
    const hg_field shape = hg_field_shape(geometry, HG_SPINOR_COMPONENTS, columns, HG_DOUBLE);
    inversion *self = NULL;
    HG_TRY(hg_turn_solver(solver, quark, adjoint));
    HG_TRY(hg_agree(geometry->comm, HG_ALLOCATE(pool, HG_HOST, self, 1)));
    self->solver = solver;
    self->quark = quark;
    HG_TRY(hg_field_create_pair(pool, shape, self->x));
    HG_TRY(hg_field_create_pair(pool, shape, self->b));
    *inverter = (hg_inverter){invert, self, solver->action, columns, self->x, self->b};
    return HG_OK;
}
