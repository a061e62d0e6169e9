/* Times the setup and the 12 solves of a point source, once per argument. An argument is `default`,
 * or a list such as kappa=0.1342,method=1 of the settings in apply_settings. With `propagators=16`
 * the solves' time and iterations are means over 16 sources. */
#include "bench/multigrid/driver.h"
#include "core/device/spares.h"
#include "core/timers.h"
#include "lattice/measure/source.h"
#include "multigrid/solver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    int used;
} settings;

/* The value of <name><level>, or of <name> if `level` is negative. */
static double setting(settings *s, const char *name, int level, double fallback) {
    char key[32];
    if (level < 0)
        snprintf(key, sizeof key, "%s=", name);
    else
        snprintf(key, sizeof key, "%s%d=", name, level);
    for (const char *at = s->text; (at = strstr(at, key)) != NULL; at++) {
        if (at == s->text || at[-1] == ',') {
            s->used++;
            return strtod(at + strlen(key), NULL);
        }
    }
    return fallback;
}

static hg_status apply_settings(bench *b, const char *text, hg_solver_options *options,
                                hg_solve_goal *goal) {
    settings s = {text, 0};
    hg_multigrid_request request = {.levels = (int)setting(&s, "levels", -1, 0)};
    for (int i = 0; i < HG_MAX_LEVELS - 1; i++) {
        const int block = (int)setting(&s, "block", i, 0);
        request.vectors[i] = (int)setting(&s, "vectors", i, 0);
        for (int axis = 0; axis < 4; axis++)
            request.block[i][axis] =
                block < 1000 ? block : block / (int[]){1000, 100, 10, 1}[axis] % 10;
    }
    *options = (hg_solver_options){
        .method = (hg_solver_method)setting(&s, "method", -1, HG_MULTIGRID), /* see solver.h */
        .columns = (int)setting(&s, "columns", -1, 12),
        .seed = (uint64_t)b->seed,
        .measures_gathering = setting(&s, "gather", -1, 0) != 0};
    options->propagators = setting(&s, "propagators", -1, options->columns / 12.0);
    *goal = (hg_solve_goal){.tolerance = 1e-10,
                            .max_iterations = (int)setting(&s, "limit", -1, 10000),
                            .slice_tolerance = setting(&s, "slices", -1, HG_AUTO_SLICE_TOLERANCE)};
    hg_multigrid_plan *plan = &options->plan;
    HG_TRY(hg_plan_multigrid(b->context, &b->grid, b->context->device.is_gpu, &request, plan));
    plan->restart = (int)setting(&s, "restart", -1, plan->restart);
    plan->relaxation = setting(&s, "relaxation", -1, plan->relaxation);
    for (int i = 0; i < HG_COUNT_OF(plan->start_weights); i++)
        plan->start_weights[i] = setting(&s, "weight", i, plan->start_weights[i]);
    plan->keeps_correction = setting(&s, "keep", -1, plan->keeps_correction) != 0;
    plan->smooths_by_gcr = setting(&s, "gcr", -1, plan->smooths_by_gcr) != 0;
    plan->narrows_links = setting(&s, "narrow", -1, plan->narrows_links) != 0;
    plan->inversions = (int)setting(&s, "inversions", -1, plan->inversions);
    plan->inversion_steps = (int)setting(&s, "inversion_steps", -1, plan->inversion_steps);
    if (setting(&s, "single", -1, 0) != 0)
        plan->precision = plan->outer_precision = HG_SINGLE;
    for (int i = 0; i < HG_MAX_LEVELS; i++) {
        hg_level_plan *level = &plan->level[i];
        level->setup_steps = (int)setting(&s, "setup", i, level->setup_steps);
        level->smoothing_steps = (int)setting(&s, "smooth", i, level->smoothing_steps);
        level->rounds = (int)setting(&s, "rounds", i, level->rounds);
        level->max_steps = (int)setting(&s, "steps", i, level->max_steps);
        level->tolerance = setting(&s, "tolerance", i, level->tolerance);
    }
    b->context->detailed_timers = setting(&s, "profile", -1, 0) > 1; /* 1 keeps the graphs */
    b->context->untimed = setting(&s, "untimed", -1, 0) != 0;
    const double kappa = setting(&s, "kappa", -1, b->kappa);
    for (const char *at = text; *at; at++)
        s.used -= *at == '=';
    if (s.used != 0)
        return hg_fail(b->context, HG_BAD_INPUT, "%s holds an unknown or repeated setting", text);
    hg_action_parameters quark = b->action->parameters;
    quark.mass = hg_mass_of_kappa(kappa);
    return hg_action_become(b->action, &quark, &(hg_operator_change){0});
}

/* Not the timers, so that their own cost can be measured. */
static hg_status read_clock(bench *b, double *now) {
    HG_TRY(hg_agree(b->comm, hg_synchronize(b->context)));
    *now = hg_now();
    return HG_OK;
}

typedef struct {
    double seconds, iterations; /* means over the sources */
    double residual;            /* the largest */
} outcome;

/* The first source is at the origin, and the others are spread over the lattice. */
static hg_status solve_sources(bench *b, hg_solver *solver, const hg_solve_goal *goal, int count,
                               outcome *result) {
    const int columns = solver->options.columns;
    const hg_field shape = hg_field_shape(&b->geometry, HG_SPINOR_COMPONENTS, columns, HG_DOUBLE);
    hg_field source[2];
    hg_field solution[2];
    HG_TRY(hg_field_create_pair(&b->pool, shape, source));
    HG_TRY(hg_field_create_pair(&b->pool, shape, solution));
    for (int i = 0; i < count; i++) {
        hg_source point = {.shape = HG_POINT_SOURCE};
        hg_solve_report report = {0};
        double times[2] = {0};
        for (int axis = 0; axis < 4; axis++)
            point.position[axis] = i * (5 + 2 * axis) % b->grid.global[axis];
        HG_TRY(hg_fill_source(source, &point, 0, columns));
        HG_TRY(read_clock(b, &times[0]));
        HG_TRY(hg_timer_start(b->context, "solve"));
        HG_TRY(hg_solve(solver, goal, solution, source, &report));
        HG_TRY(hg_timer_stop(b->context));
        HG_TRY(read_clock(b, &times[1]));
        int iterations = 0;
        for (int c = 0; c < columns; c++) {
            iterations = HG_MAX(iterations, report.iterations[c]);
            result->residual = fmax(result->residual, report.residuals[c]);
        }
        result->seconds += (times[1] - times[0]) / count;
        result->iterations += (double)iterations / count;
    }
    return HG_OK;
}

static hg_status time_solver(bench *b, const char *text, hg_solver *solver) {
    hg_context *context = b->context;
    hg_solver_options options;
    hg_solve_goal goal;
    HG_TRY(apply_settings(b, text, &options, &goal));
    hg_timers_clear(context);
    hg_keep_spares(context, false); /* each case starts as the program does */
    hg_keep_spares(context, true);
    context->device.peak_bytes = 0;
    double times[2] = {0};
    HG_TRY(read_clock(b, &times[0]));
    HG_TIMED(context, "setup", hg_solver_create(b->action, &options, solver));
    HG_TRY(read_clock(b, &times[1]));
    const double first_setup = hg_timer_seconds(context, "setup");
    const int sources = (int)fmax(1, options.propagators);
    outcome result = {0};
    HG_TRY(solve_sources(b, solver, &goal, sources, &result));

    const double improving = hg_timer_seconds(context, "setup") - first_setup;
    hg_log(context, "setup %.4f s, solve %.4f s, %3.3g iterations, residual %.0e, %.1f GiB: %s",
           times[1] - times[0] + improving, result.seconds - improving / sources, result.iterations,
           result.residual, (double)context->device.peak_bytes / 0x1p30, text);
    int count = 0;
    const hg_timer *timers = hg_timers(context, &count);
    for (int i = 0; strstr(text, "profile=") && i < count; i++)
        if (timers[i].seconds > 2e-4)
            hg_log(context, "%9.1f ms %5lld x %s", 1e3 * timers[i].seconds,
                   (long long)timers[i].calls, timers[i].path);
    return HG_OK;
}

static hg_status run(bench *b) {
    for (int i = 0; i < b->argc; i++) {
        hg_solver solver = {0};
        const hg_status status = time_solver(b, b->argv[i], &solver);
        hg_solver_destroy(&solver);
        hg_pool_release(&b->pool);
        if (status != HG_NUMERICAL)
            HG_TRY(status);
        else
            hg_log(b->context, "%s: %s", b->argv[i], b->context->error);
    }
    return HG_OK;
}

static hg_status start(hg_comm *world, int argc, char **argv) {
    return bench_run(world, argc, argv, run);
}

int main(int argc, char **argv) {
    return hg_bench_main(argc, argv, start);
}
