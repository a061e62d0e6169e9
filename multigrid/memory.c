#include "multigrid/memory.h"

#include "lattice/kernels/wilson.h"
#include "multigrid/kernels/gcr.h"

enum { TABLE_BYTES_PER_SITE = sizeof(int) * (HG_DIRECTIONS + 1), AGGREGATE_BYTES_PER_SITE = 9 };

static double number_bytes(hg_precision precision) {
    return 2.0 * (double)hg_real_bytes(precision);
}

static double halo_sites(const hg_grid *grid) {
    double sites = 0;
    for (int axis = 0; axis < 4; axis++)
        if (grid->ranks[axis] > 1)
            sites += 2.0 * (double)hg_volume(grid->local) / grid->local[axis];
    return sites;
}

/* Complex numbers in one column of one parity. */
static double column_numbers(const hg_grid *grid, int components) {
    return (double)hg_volume(grid->local) * components / hg_count_parities(grid->global);
}

/* Send and receive buffers for both parities, per column and byte of a number. */
static double halo_numbers(const hg_grid *grid, int components, bool fine) {
    return 2 * halo_sites(grid) * (fine ? HG_PROJECTED_COMPONENTS : components);
}

static int gcr_fields(int capacity) {
    return 2 * HG_MIN(capacity, HG_GCR_MAX_STEPS) + 1;
}

static double coarse_operator_bytes(const hg_level_plan *level, hg_precision precision) {
    const double sites = (double)hg_volume(level->grid.local);
    const double matrices = sites * level->components * level->components;
    const double unknowns = column_numbers(&level->grid, level->components);
    return matrices * ((HG_DIRECTIONS + 1) * number_bytes(HG_SINGLE) +
                       (HG_DIRECTIONS + 2) * number_bytes(precision)) +
           (level->dense ? unknowns * unknowns * number_bytes(precision) : 0);
}

static void add_multigrid(const hg_multigrid_plan *plan, bool on_gpu, int width,
                          hg_solver_memory *memory) {
    const double working = number_bytes(plan->precision);
    const double single = number_bytes(HG_SINGLE);
    double hierarchy = 0;
    double cycle = 0;
    double peak = 0;
    for (int i = 0; i < plan->levels; i++) {
        const hg_level_plan *level = &plan->level[i];
        const double column = column_numbers(&level->grid, level->components);
        const double halo = halo_numbers(&level->grid, level->components, i == 0);
        const int basis_width = hg_stored_width(on_gpu, level->vectors);
        if (i == 0)
            cycle += column * width *
                     ((plan->restart + 1) * (single + working) +
                      (plan->relaxation == 0 ? gcr_fields(level->smoothing_steps) * working : 0));
        else
            cycle += width * working *
                     (halo + column * (6 + gcr_fields(level->dense ? 0 : level->max_steps) +
                                       (level->vectors ? gcr_fields(level->smoothing_steps) : 0)));
        if (i == plan->levels - 1)
            break;
        hierarchy +=
            basis_width * (column * working + halo * (on_gpu ? working + single : single)) +
            AGGREGATE_BYTES_PER_SITE * (double)hg_volume(level->grid.local) +
            coarse_operator_bytes(level + 1, plan->precision);
        peak = HG_MAX(peak, hierarchy + 4 * column * basis_width * single);
    }
    memory->setting_up += peak;
    memory->solving += hierarchy + cycle;
}

hg_solver_memory hg_estimate_solver(const hg_grid *grid, bool on_gpu,
                                    const hg_solver_options *options) {
    const int width = hg_stored_width(on_gpu, options->columns);
    const double block = column_numbers(grid, HG_SPINOR_COMPONENTS) * width;
    double all_precisions = 0;
    for (hg_precision p = hg_lowest_precision(on_gpu); p <= HG_DOUBLE; p++)
        all_precisions += number_bytes(p);
    const double operator_bytes =
        (double)hg_volume(grid->local) *
        (TABLE_BYTES_PER_SITE + (HG_HOP_NUMBERS + 2 * HG_CLOVER_NUMBERS) * all_precisions);

    hg_solver_memory memory = {operator_bytes + block * number_bytes(HG_DOUBLE), operator_bytes};
    memory.solving += 2 * block * number_bytes(HG_DOUBLE) +
                      halo_numbers(grid, HG_SPINOR_COMPONENTS, true) * width * all_precisions;
    if (options->method == HG_MULTIGRID)
        add_multigrid(&options->plan, on_gpu, width, &memory);
    else
        memory.solving += (options->method == HG_CG ? 5 : 6) * block * number_bytes(HG_SINGLE);
    return memory;
}

double hg_estimate_recovery(const hg_grid *grid, bool on_gpu, const hg_solver_options *options) {
    hg_solver_options safe = *options;
    hg_make_plan_safe(&safe.plan);
    const hg_solver_memory memory = hg_estimate_solver(grid, on_gpu, &safe);
    /* The right-hand side and the halos of the solve are there by now. */
    const double kept = column_numbers(grid, HG_SPINOR_COMPONENTS) +
                        2 * halo_numbers(grid, HG_SPINOR_COMPONENTS, true);
    return HG_MAX(memory.solving,
                  memory.setting_up +
                      kept * hg_stored_width(on_gpu, options->columns) * number_bytes(HG_DOUBLE));
}
