#include "multigrid/plan.h"

#include "lattice/fields/field.h"
#include "multigrid/kernels/gcr.h"

#include <math.h>

enum { DEFAULT_VECTORS = 24, FINE_BLOCK = 4, COARSE_BLOCK = 2 };

enum { SHORT_RESTART = 4, RESTART = 6, HALF_RESTART = 8, LONG_RESTART = 12, LONGEST_SMOOTHER = 8 };

/* A third level that has a fourth below it is small, and is repeated by every rank. It gets the
 * loose tolerance until the field has proved to be hard. */
static const double COARSEST_TOLERANCE = 0.1, COARSE_TOLERANCE = 0.15, LOOSE_TOLERANCE = 0.3;

/* Aggregates overestimate the low eigenvalues, so their correction falls short. Measured on
 * quenched fields with beta of 5.7 and 6.0, where anything from 1.15 to 1.4 does nearly as well. */
static const double OVER_CORRECTION = 1.35;

enum { FEW_INVERSION_COLUMNS = 8 };

typedef struct {
    int dense_unknowns; /* above this, inverting costs more than it saves */
    int whole_sites;    /* up to this, a level's hop takes less time than a halo exchange */
} device_limits;

static const device_limits CPU_LIMITS = {768, 32};
static const device_limits GPU_LIMITS = {3072, 512};

static int64_t reduced_unknowns(const hg_level_plan *level) {
    const int *size = level->grid.global;
    return hg_volume(size) / hg_count_parities(size) * level->components;
}

void hg_hold_whole(hg_grid *grid) {
    for (int axis = 0; axis < 4; axis++) {
        grid->ranks[axis] = 1;
        grid->local[axis] = grid->global[axis];
        grid->origin[axis] = 0;
    }
}

/* The number of aggregates along a rank's extent whose size is nearest the target. Coarse extents
 * that keep two parities are preferred, and then aggregates of one size. */
static int choose_count(int local, int ranks, int target) {
    int best = local;
    double least = INFINITY;
    for (int count = local; count >= 1; count--) {
        const int coarse = count * ranks;
        const double cost = fabs(log((double)local / count / target)) +
                            (local < 2 * count ? 0.5 : 0) + (local % count ? 0.1 : 0) +
                            (coarse == 1 ? 0.5 : 0.6 * (coarse % 2));
        if (cost < least) {
            least = cost;
            best = count;
        }
    }
    return best;
}

static bool divides(const int block[4], const int extents[4]) {
    for (int axis = 0; axis < 4; axis++)
        if (block[axis] < 1 || extents[axis] % block[axis] != 0)
            return false;
    return true;
}

/* `counts` gets the numbers of aggregates along the rank's extents. */
static hg_status set_block(hg_context *context, int index, const int wanted[4], int target,
                           hg_level_plan *level, int counts[4]) {
    hg_grid *grid = &level->grid;
    const bool may_gather = index > 0 && hg_volume(grid->global) <= HG_MAX_GATHERED_SITES;
    if (wanted[0] == 0) {
        if (may_gather && hg_volume(grid->local) < 16)
            hg_hold_whole(grid);
        for (int axis = 0; axis < 4; axis++) {
            counts[axis] = choose_count(grid->local[axis], grid->ranks[axis], target);
            level->block[axis] =
                grid->local[axis] % counts[axis] ? 0 : grid->local[axis] / counts[axis];
        }
        return HG_OK;
    }
    if (may_gather && !divides(wanted, grid->local))
        hg_hold_whole(grid);
    if (!divides(wanted, grid->local))
        return hg_fail(context, HG_BAD_INPUT,
                       "multigrid.block: %d %d %d %d does not divide %dx%dx%dx%d, the extents of "
                       "level %d on a rank. Change the block or the process grid, or leave the "
                       "block out",
                       wanted[0], wanted[1], wanted[2], wanted[3], grid->local[0], grid->local[1],
                       grid->local[2], grid->local[3], index);
    for (int axis = 0; axis < 4; axis++) {
        level->block[axis] = wanted[axis];
        counts[axis] = grid->local[axis] / wanted[axis];
    }
    return HG_OK;
}

static hg_status set_vectors(hg_context *context, int index, int wanted, const int counts[4],
                             hg_level_plan *level) {
    int64_t fewest_sites = 1;
    for (int axis = 0; axis < 4; axis++)
        fewest_sites *= level->grid.local[axis] / counts[axis];
    /* Vectors come in pairs, and cannot outnumber a block's dimensions of one chirality. */
    const int most = (int)HG_MIN(fewest_sites * level->components / 4 * 2, HG_MAX_VECTORS);
    if (wanted < 0 || wanted > most)
        return hg_fail(context, HG_BAD_INPUT,
                       "multigrid.vectors: %d on level %d, where at most %d fit. Use fewer "
                       "vectors, or a larger block",
                       wanted, index, most);
    level->vectors = wanted ? wanted + wanted % 2 : HG_MIN(DEFAULT_VECTORS, most);
    return HG_OK;
}

static hg_level_plan coarsen(const hg_level_plan *fine, const int counts[4],
                             const device_limits *limits) {
    hg_level_plan coarse = {.grid = fine->grid, .components = 2 * fine->vectors};
    for (int axis = 0; axis < 4; axis++) {
        coarse.grid.global[axis] = counts[axis] * fine->grid.ranks[axis];
        coarse.grid.local[axis] = counts[axis];
        coarse.grid.origin[axis] = fine->grid.origin[axis] / fine->grid.local[axis] * counts[axis];
    }
    if (hg_volume(coarse.grid.global) <= limits->whole_sites ||
        reduced_unknowns(&coarse) <= limits->dense_unknowns)
        hg_hold_whole(&coarse.grid);
    return coarse;
}

/* The least number of levels that the request speaks of. */
static hg_status count_requested(hg_context *context, const hg_multigrid_request *request,
                                 int *levels) {
    *levels = 2;
    for (int i = 0; i < HG_MAX_LEVELS - 1; i++)
        if (request->block[i][0] != 0 || request->vectors[i] != 0)
            *levels = i + 2;
    if (request->levels != 0 && (request->levels < 2 || request->levels > HG_MAX_LEVELS))
        return hg_fail(context, HG_BAD_INPUT, "multigrid.levels is %d; it must be from 2 to %d",
                       request->levels, HG_MAX_LEVELS);
    if (request->levels != 0 && request->levels < *levels)
        return hg_fail(context, HG_BAD_INPUT,
                       "multigrid.levels is %d, but multigrid.block or multigrid.vectors describes "
                       "%d. Give one block and one number of vectors per coarsening",
                       request->levels, *levels);
    *levels = HG_MAX(*levels, request->levels);
    return HG_OK;
}

static void choose_cycle(hg_multigrid_plan *plan, bool on_gpu, const device_limits *limits) {
    /* A larger lattice has lower modes, which take longer to stand out. */
    const double side = pow((double)hg_volume(plan->level[0].grid.global), 0.25);
    plan->precision = on_gpu ? HG_HALF : HG_SINGLE;
    plan->outer_precision = plan->precision;
    plan->narrows_links = on_gpu;
    plan->restart = on_gpu ? HALF_RESTART : RESTART;
    plan->start_weights[0] = OVER_CORRECTION;
    plan->start_weights[1] = 1; /* a step of Richardson's iteration that needs no hop */
    plan->inversions = 1;
    plan->inversion_steps = 3;
    plan->inversion_columns = 12;
    for (int i = 0; i < plan->levels; i++) {
        hg_level_plan *level = &plan->level[i];
        const bool coarsest = i == plan->levels - 1;
        level->setup_steps = i == 0 ? (int)fmin(fmax(1.9 * side, 40), 96) : 16;
        /* Few vectors leave more to the smoother. */
        level->smoothing_steps = i > 0 ? 3 : level->vectors < 16 ? 6 : 4;
        level->dense = coarsest && reduced_unknowns(level) <= limits->dense_unknowns;
        level->max_steps = coarsest ? 100 : 8;
        level->tolerance = coarsest ? COARSEST_TOLERANCE
                           : i < 2  ? COARSE_TOLERANCE
                                    : LOOSE_TOLERANCE;
    }
}

hg_status hg_plan_multigrid(hg_context *context, const hg_grid *grid, bool on_gpu,
                            const hg_multigrid_request *request, hg_multigrid_plan *plan) {
    const device_limits *limits = on_gpu ? &GPU_LIMITS : &CPU_LIMITS;
    int least = 0;
    HG_TRY(count_requested(context, request, &least));
    const int most = request->levels ? request->levels : HG_MAX_LEVELS;
    *plan = (hg_multigrid_plan){.levels = 1,
                                .level = {{.grid = *grid, .components = HG_SPINOR_COMPONENTS}}};
    plan->is_requested =
        request->levels || least > 2 || request->block[0][0] || request->vectors[0];
    while (plan->levels < most) {
        const int index = plan->levels - 1;
        const bool optional = plan->levels >= least;
        hg_level_plan level = plan->level[index];
        if (optional && reduced_unknowns(&level) <= limits->dense_unknowns)
            break;
        /* The last coarsening takes larger blocks if that allows a direct solve. */
        hg_level_plan next = {0};
        int counts[4];
        for (int target = index == 0 ? FINE_BLOCK : COARSE_BLOCK; target <= FINE_BLOCK; target++) {
            HG_TRY(set_block(context, index, request->block[index], target, &level, counts));
            HG_TRY(set_vectors(context, index, request->vectors[index], counts, &level));
            next = coarsen(&level, counts, limits);
            if (plan->levels + 1 < most || reduced_unknowns(&next) <= limits->dense_unknowns)
                break;
        }
        if (optional && hg_volume(next.grid.global) == hg_volume(level.grid.global))
            break;
        plan->level[index] = level;
        plan->level[plan->levels++] = next;
    }
    choose_cycle(plan, on_gpu, limits);
    return HG_OK;
}

static double mean_block(const hg_level_plan *level, int axis) {
    return (double)level[0].grid.global[axis] / level[1].grid.global[axis];
}

void hg_describe_blocks(const hg_multigrid_plan *plan, char *text, size_t bytes) {
    for (size_t i = 0, used = 0; i < 4 * (size_t)(plan->levels - 1) && used < bytes; i++)
        used += (size_t)snprintf(text + used, bytes - used, "%s%.4g", i ? " " : "",
                                 mean_block(&plan->level[i / 4], (int)(i % 4)));
}

void hg_log_plan(const hg_context *context, const hg_multigrid_plan *plan) {
    const bool several_ranks = hg_volume(plan->level[0].grid.ranks) > 1;
    for (int i = 0; i < plan->levels; i++) {
        const hg_level_plan *level = &plan->level[i];
        const int *size = level->grid.global;
        char role[80];
        if (i < plan->levels - 1)
            snprintf(role, sizeof role, "block %.4gx%.4gx%.4gx%.4g, %d vectors",
                     mean_block(level, 0), mean_block(level, 1), mean_block(level, 2),
                     mean_block(level, 3), level->vectors);
        else
            snprintf(role, sizeof role, "solved %s", level->dense ? "directly" : "by GCR");
        hg_log(context, "multigrid level %d: %dx%dx%dx%d, %s%s", i, size[0], size[1], size[2],
               size[3], role,
               several_ranks && hg_volume(level->grid.ranks) == 1 ? ", whole on every rank" : "");
    }
}

void hg_widen_plan(hg_multigrid_plan *plan) {
    if (plan->outer_precision == HG_HALF)
        plan->restart = RESTART;
    plan->outer_precision = HG_SINGLE;
}

void hg_harden_plan(hg_multigrid_plan *plan, bool may_grow) {
    int *degree = &plan->level[0].smoothing_steps;
    *degree = HG_MAX(*degree, HG_MIN(*degree + 2, LONGEST_SMOOTHER));
    hg_widen_plan(plan);
    plan->narrows_links = false;
    if (may_grow)
        plan->restart = HG_MAX(plan->restart, LONG_RESTART);
    for (int i = 1; i < plan->levels - 1; i++) {
        plan->level[i].rounds = 1;
        plan->level[i].tolerance = fmin(plan->level[i].tolerance, COARSE_TOLERANCE);
    }
}

void hg_shrink_rounds(hg_multigrid_plan *plan) {
    plan->inversions *= plan->inversion_steps;
    plan->inversion_steps = 1;
    plan->inversion_columns = FEW_INVERSION_COLUMNS;
}

void hg_widen_cycle(hg_multigrid_plan *plan, bool may_grow) {
    plan->precision = plan->outer_precision = HG_SINGLE;
    plan->narrows_links = false;
    plan->restart = may_grow ? LONG_RESTART : SHORT_RESTART;
    if (!may_grow)
        hg_shrink_rounds(plan);
}

void hg_make_plan_safe(hg_multigrid_plan *plan) {
    hg_widen_cycle(plan, true);
    plan->keeps_correction = true;
    plan->smooths_by_gcr = true;
    plan->start_weights[0] = 1;
    plan->start_weights[1] = 0;
    plan->restart = HG_GCR_MAX_STEPS;
    for (int i = 1; i < plan->levels; i++) {
        plan->level[i].max_steps *= 2;
        plan->level[i].tolerance = fmin(plan->level[i].tolerance, COARSE_TOLERANCE) / 2;
    }
}

const char *hg_level_name(int index) {
    static const char *const NAMES[HG_MAX_LEVELS] = {"level0", "level1", "level2", "level3"};
    return NAMES[index];
}
