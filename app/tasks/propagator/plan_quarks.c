/* From the sections [quark] and [quark NAME] to quarks, and to the solvers that they share. */
#include "app/tasks/propagator/plan.h"

#include <string.h>

static int count_quarks(const hg_config *section) {
    return section->quark.kappa.count + section->quark.mass.count;
}

static hg_quark_plan describe_quark(hg_config *section, int index) {
    const hg_quark_keys *keys = &section->quark;
    const hg_solver_keys *solver = &section->solver;
    const double mass =
        keys->kappa.count ? hg_mass_of_kappa(keys->kappa.values[index]) : keys->mass.values[index];
    const bool is_open = keys->boundary_t == HG_CONFIG_OPEN;
    hg_quark_plan quark = {
        .section = section,
        .kappa = keys->kappa.count ? keys->kappa.values[index] : hg_kappa_of_mass(mass),
        .action = {.mass = mass,
                   .csw = keys->csw,
                   .open_time = is_open,
                   .cf = is_open ? keys->cf : 1,
                   .mu = keys->mu.values[keys->mu.count > 1 ? index : 0],
                   .exponential_clover = keys->clover == HG_CONFIG_EXPONENTIAL_CLOVER,
                   .anisotropy = keys->anisotropy,
                   .nu = keys->nu,
                   .has_csw_t = hg_config_has(section, &keys->csw_t),
                   .csw_t = keys->csw_t},
        .goal = {.tolerance = solver->tolerance,
                 .max_iterations = solver->max_iterations,
                 .slice_tolerance = hg_config_has(section, &solver->slice_tolerance)
                                        ? solver->slice_tolerance
                                        : HG_AUTO_SLICE_TOLERANCE}};
    memcpy(quark.twist, keys->twist.values, 3 * sizeof *quark.twist);
    quark.twist[3] = keys->boundary_t == HG_CONFIG_ANTIPERIODIC;
    hg_set_twist(&quark.action, quark.twist);
    if (keys->stout_steps > 0)
        quark.stout = (hg_link_smearing){HG_STOUT_SMEARING, keys->stout_steps, keys->stout_rho, 0};
    for (int i = 0; keys->stout_steps > 0 && i < keys->stout_directions.count; i++)
        quark.stout.axes |= 1U << keys->stout_directions.values[i];
    return quark;
}

static bool have_same_boundary(const hg_quark_plan *a, const hg_quark_plan *b) {
    for (int axis = 0; axis < 4; axis++)
        if (a->twist[axis] != b->twist[axis])
            return false;
    return a->action.open_time == b->action.open_time;
}

static bool may_be_multigrid(hg_solver_method method) {
    return method == HG_MULTIGRID || method == HG_AUTO_METHOD;
}

/* Where one leaves a choice to auto, the other's holds. */
static bool can_share(const hg_solver_plan *solver, const hg_quark_plan *quark,
                      const hg_solver_request *wanted) {
    const hg_solver_request *has = &solver->request;
    const hg_link_smearing *stout = &solver->lightest->stout;
    return stout->steps == quark->stout.steps && stout->weight == quark->stout.weight &&
           stout->axes == quark->stout.axes &&
           hg_action_can_become(&solver->lightest->action, &quark->action) &&
           (has->method == wanted->method ||
            (may_be_multigrid(has->method) && may_be_multigrid(wanted->method))) &&
           (has->columns == wanted->columns || !has->columns || !wanted->columns);
}

static hg_status request_multigrid(const hg_job *job, hg_multigrid_request *request) {
    const hg_config *config = job->config;
    const hg_integers *block = &config->multigrid.block;
    const hg_integers *vectors = &config->multigrid.vectors;
    if (block->count > 4 * (HG_MAX_LEVELS - 1) || vectors->count > HG_MAX_LEVELS - 1)
        return hg_config_fail(
            job->context, config, vectors->count > HG_MAX_LEVELS - 1 ? vectors : block,
            "describes more than the %d coarsenings that there can be", HG_MAX_LEVELS - 1);
    request->levels = config->multigrid.levels;
    for (int i = 0; i < block->count; i++)
        request->block[i / 4][i % 4] = block->values[i];
    for (int i = 0; i < vectors->count; i++)
        request->vectors[i] = vectors->values[i];
    return HG_OK;
}

static hg_status find_solver(const hg_job *job, hg_propagator_plan *plan, hg_quark_plan *quark) {
    static const hg_solver_method METHODS[] = {[HG_CONFIG_AUTO_METHOD] = HG_AUTO_METHOD,
                                               [HG_CONFIG_MULTIGRID] = HG_MULTIGRID,
                                               [HG_CONFIG_BICGSTAB] = HG_BICGSTAB,
                                               [HG_CONFIG_CG] = HG_CG};
    hg_solver_request wanted = {.method = METHODS[quark->section->solver.method],
                                .columns = quark->section->solver.batch,
                                .seed = job->config->run.seed,
                                .measures_gathering = job->config->comm.measure_gathering};
    HG_TRY(request_multigrid(job, &wanted.multigrid));
    hg_solver_plan *solver = plan->solvers;
    while (solver < plan->solvers + plan->solver_count && !can_share(solver, quark, &wanted))
        solver++;
    if (solver == plan->solvers + plan->solver_count)
        plan->solvers[plan->solver_count++] =
            (hg_solver_plan){.lightest = quark, .request = wanted};
    if (hg_action_heaviness(&quark->action) < hg_action_heaviness(&solver->lightest->action))
        solver->lightest = quark;
    if (wanted.method != HG_AUTO_METHOD)
        solver->request.method = wanted.method;
    solver->request.columns = HG_MAX(solver->request.columns, wanted.columns);
    quark->solver = solver;
    return HG_OK;
}

static hg_status add_quark(const hg_job *job, hg_propagator_plan *plan, hg_config *section,
                           int index) {
    const hg_quark_keys *keys = &section->quark;
    hg_quark_plan *quark = &plan->quarks[plan->quark_count];
    *quark = describe_quark(section, index);
    quark->number = plan->quark_count++;
    if (hg_action_check(job->context, &quark->action) != HG_OK)
        return hg_config_fail(job->context, section, keys->kappa.count ? &keys->kappa : &keys->mass,
                              "%s", job->context->error);
    if (quark->action.open_time && plan->gauge.grid.global[3] < 4)
        return hg_config_fail(job->context, section, &keys->boundary_t,
                              "two time slices leave none between the open boundaries");
    quark->same_boundary = plan->quarks;
    while (!have_same_boundary(quark->same_boundary, quark))
        quark->same_boundary++;
    return find_solver(job, plan, quark);
}

hg_status hg_plan_quarks(hg_job *job, hg_propagator_plan *plan) {
    const hg_config *config = job->config;
    int count = 0;
    for (hg_config *section = NULL; (section = hg_config_next_member(config, "quark", section));)
        count += count_quarks(section);
    HG_TRY(HG_ALLOCATE(&job->pool, HG_HOST, plan->quarks, count));
    HG_TRY(HG_ALLOCATE(&job->pool, HG_HOST, plan->solvers, count));
    for (hg_config *section = NULL; (section = hg_config_next_member(config, "quark", section));)
        for (int i = 0; i < count_quarks(section); i++)
            HG_TRY(add_quark(job, plan, section, i));
    return HG_OK;
}
