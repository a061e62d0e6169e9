/* From the config to the plan of task = propagator. */
#include "app/propagator.h"

#include "core/device.h"
#include "lattice/hadrons.h"
#include "multigrid/memory.h"

#include <math.h>
#include <string.h>

/* Left free for libraries, and for the error of the estimate. */
static const double MEMORY_MARGIN = 0.03;

/* `halogrid check` takes no device, and plans for the one that a run here would take. */
static bool plans_for_gpu(const hg_job *job) {
    const char *why_none = NULL;
    if (job->memory_limit != SIZE_MAX)
        return job->context->device.is_gpu;
    return job->config->run.device == HG_DEVICE_GPU ||
           (job->config->run.device == HG_DEVICE_AUTO && hg_gpu_count(&why_none) > 0);
}

static hg_status plan_quarks(hg_job *job, hg_propagator_plan *plan) {
    const hg_config *config = job->config;
    const hg_reals kappa = config->quark.kappa;
    plan->quarks = kappa.count + config->quark.mass.count;
    HG_TRY(HG_ALLOCATE(&job->pool, HG_HOST, plan->masses, plan->quarks));
    for (int i = 0; i < plan->quarks; i++)
        plan->masses[i] = kappa.count ? 0.5 / kappa.values[i] - 4 : config->quark.mass.values[i];
    plan->action = (hg_wilson_parameters){.csw = config->quark.csw,
                                          .open_time = config->quark.boundary_t == HG_CONFIG_OPEN,
                                          .cf = config->quark.cf};
    memcpy(plan->twist, config->quark.twist.values, 3 * sizeof *plan->twist);
    plan->twist[3] = config->quark.boundary_t == HG_CONFIG_ANTIPERIODIC;
    for (int axis = 0; axis < 4; axis++)
        plan->action.boundary_phase[axis] =
            (hg_complex){cos(M_PI * plan->twist[axis]), sin(M_PI * plan->twist[axis])};
    return HG_OK;
}

bool hg_wants_sink(const hg_config *config, int sink_type) {
    for (int i = 0; i < config->measure.sinks.count; i++)
        if (config->measure.sinks.values[i] == sink_type)
            return true;
    return false;
}

static hg_status check_sources(const hg_job *job, const hg_grid *grid) {
    const hg_config *config = job->config;
    const hg_integers *position = &config->source.position;
    for (int i = 0; i < position->count; i++)
        if (position->values[i] >= grid->global[i % 4])
            return hg_config_fail(job->context, config, position,
                                  "%c = %d lies outside the lattice, where it runs from 0 to %d",
                                  "xyzt"[i % 4], position -> values[i], grid -> global[i % 4] - 1);
    for (int i = 3; config->quark.boundary_t == HG_CONFIG_OPEN && i < position->count; i += 4)
        if (position->values[i] == 0 || position->values[i] == grid->global[3] - 1)
            return hg_config_fail(
                job->context, config, position,
                "t = %d lies on an open boundary, where quark fields vanish. Choose t from 1 to %d",
                position->values[i], grid->global[3] - 2);
    if (config->gauge.fix == HG_FIX_NONE &&
        (config->source.type == HG_CONFIG_WALL || hg_wants_sink(config, HG_CONFIG_WALL)))
        hg_warn(job->context, "a wall source or sink is not gauge invariant, and gauge.fix is "
                              "none. Unless the field is fixed already, set gauge.fix = coulomb");
    const double stable_steps = 1.5 * config->source.width * config->source.width;
    if (config->source.steps > 0 && config->source.steps < stable_steps)
        hg_warn(job->context,
                "source.steps = %d is under 1.5 width^2 = %g, so the smearing is unstable: it "
                "amplifies short wavelengths",
                config->source.steps, stable_steps);
    return HG_OK;
}

static hg_status plan_multigrid(hg_job *job, hg_propagator_plan *plan, bool on_gpu) {
    hg_config *config = job->config;
    const hg_integers *block = &config->multigrid.block;
    const hg_integers *vectors = &config->multigrid.vectors;
    hg_multigrid_request request = {.levels = config->multigrid.levels};
    if (block->count > 4 * (HG_MAX_LEVELS - 1) || vectors->count > HG_MAX_LEVELS - 1)
        return hg_config_fail(
            job->context, config, vectors->count > HG_MAX_LEVELS - 1 ? vectors : block,
            "describes more than the %d coarsenings that there can be", HG_MAX_LEVELS - 1);
    for (int i = 0; i < block->count; i++)
        request.block[i / 4][i % 4] = block->values[i];
    for (int i = 0; i < vectors->count; i++)
        request.vectors[i] = vectors->values[i];
    hg_multigrid_plan *chosen = &plan->solver.plan;
    HG_TRY(hg_plan_multigrid(job->context, &plan->gauge.grid, on_gpu, &request, chosen));
    const int sources = config->source.position.count / 4;
    if (!on_gpu)
        hg_budget_setup(chosen, (double)plan->quarks * sources);

    const int coarsenings = chosen->levels - 1;
    for (int i = 0; i < coarsenings; i++) {
        memcpy(request.block[i], chosen->level[i].block, sizeof request.block[i]);
        request.vectors[i] = chosen->level[i].vectors;
    }
    hg_config_chose_list(config, &config->multigrid.levels, 1, &chosen->levels);
    hg_config_chose_list(config, block, 4 * coarsenings, (const int *)request.block);
    hg_config_chose_list(config, vectors, coarsenings, request.vectors);
    return HG_OK;
}

static double propagator_numbers(const int extents[4]) {
    return (double)hg_volume(extents) * HG_PROPAGATOR_COLUMNS * HG_SPINOR_COMPONENTS;
}

/* All that is allocated after the solver's setup. */
static double measurement_bytes(const hg_config *config, const hg_propagator_plan *plan,
                                bool on_gpu) {
    const hg_grid *grid = &plan->gauge.grid;
    const int batch = plan->solver.columns;
    const int batch_fields =
        1 + (batch < HG_PROPAGATOR_COLUMNS) + 2 * (config->solver.slice_tolerance > 0);
    const int columns =
        plan->quarks * HG_PROPAGATOR_COLUMNS + batch_fields * hg_stored_width(on_gpu, batch);
    const int fft_copies = hg_volume(grid->ranks) > grid->ranks[3] ? 3 : 1;
    const double numbers = (double)hg_volume(grid->local) *
                           (columns * HG_SPINOR_COMPONENTS + fft_copies * HG_MESON_CHANNELS);
    const double picked = (double)HG_MESON_CHANNELS * plan->momenta * grid->local[3];
    const double on_host = picked * (1 + grid->ranks[3]) +
                           config->measure.save_propagator * propagator_numbers(grid->local);
    return (numbers + picked + (on_gpu ? 0 : on_host)) * sizeof(hg_complex);
}

static double estimate_memory(const hg_config *config, const hg_propagator_plan *plan,
                              bool on_gpu) {
    const hg_solver_memory solver = hg_estimate_solver(&plan->gauge.grid, on_gpu, &plan->solver);
    return HG_MAX(solver.setting_up, solver.solving + measurement_bytes(config, plan, on_gpu));
}

static bool fits(const hg_job *job, double bytes) {
    return bytes <= (1 - MEMORY_MARGIN) * (double)job->memory_limit;
}

/* The second setup comes while the propagators are held. */
static void plan_for_a_stall(hg_job *job, hg_propagator_plan *plan, bool on_gpu) {
    const double bytes = hg_estimate_recovery(&plan->gauge.grid, on_gpu, &plan->solver) +
                         measurement_bytes(job->config, plan, on_gpu);
    job->memory_after_stall = (size_t)bytes;
    plan->solver.recovers_by_cg = !fits(job, bytes);
}

static double result_bytes(const hg_config *config, const hg_propagator_plan *plan) {
    const int *size = plan->gauge.grid.global;
    const double pairs = 0.5 * plan->quarks * (plan->quarks + 1);
    const double mesons =
        pairs * config->measure.sinks.count * HG_MESON_CHANNELS * plan->momenta * size[3];
    const double saved = config->measure.save_propagator * plan->quarks * propagator_numbers(size);
    return 0.25 * config->source.position.count * (mesons + saved) * sizeof(hg_complex);
}

/* The widest batch that fits; failing that the narrowest, for the job's check to refuse. */
static void choose_batch(hg_job *job, hg_propagator_plan *plan, bool on_gpu) {
    static const int BATCHES[] = {12, 6, 4, 3, 2, 1};
    hg_config *config = job->config;
    double bytes = 0;
    for (int i = 0; i < HG_COUNT_OF(BATCHES); i++) {
        if (hg_stored_width(on_gpu, BATCHES[i]) != BATCHES[i])
            continue;
        plan->solver.columns = config->solver.batch ? config->solver.batch : BATCHES[i];
        bytes = estimate_memory(config, plan, on_gpu);
        if (fits(job, bytes))
            break;
    }
    hg_config_chose(config, &config->solver.batch, "%d", plan->solver.columns);
    job->memory = HG_MAX(job->memory, (size_t)bytes);
}

hg_status hg_propagator_check(hg_job *job) {
    static const hg_solver_method METHODS[] = {[HG_CONFIG_MULTIGRID] = HG_MULTIGRID,
                                               [HG_CONFIG_BICGSTAB] = HG_BICGSTAB,
                                               [HG_CONFIG_CG] = HG_CG};
    const hg_config *config = job->config;
    const bool on_gpu = plans_for_gpu(job);
    hg_propagator_plan *plan = NULL;
    HG_TRY(HG_ALLOCATE(&job->pool, HG_HOST, plan, 1));
    job->plan = plan;
    HG_TRY(hg_gauge_input_check(job, &plan->gauge));
    HG_TRY(check_sources(job, &plan->gauge.grid));
    HG_TRY(plan_quarks(job, plan));
    plan->solver = (hg_solver_options){.method = METHODS[config->solver.method],
                                       .tolerance = config->solver.tolerance,
                                       .max_iterations = config->solver.max_iterations,
                                       .seed = config->run.seed};
    if (plan->solver.method == HG_MULTIGRID)
        HG_TRY(plan_multigrid(job, plan, on_gpu));
    plan->momenta = hg_count_momenta(config->measure.max_momentum2);
    choose_batch(job, plan, on_gpu);
    if (plan->solver.method == HG_MULTIGRID)
        plan_for_a_stall(job, plan, on_gpu);
    job->result_bytes = result_bytes(config, plan);
    return HG_OK;
}
