#include "multigrid/gathering.h"

#include "lattice/fields/blas.h"
#include "multigrid/cycle/tuner.h"

/* A whole level also costs a gather in each visit, a longer setup and more memory. */
static const double LEAST_SPEEDUP = 1.25;

/* A diagonal of 1 and links of 0 take as long as any. */
static hg_status fill_operator(hg_coarse *coarse) {
    const hg_geometry *geometry = coarse->base.geometry;
    const size_t order = (size_t)coarse->base.components;
    for (int p = 0; p < geometry->parities; p++) {
        const size_t bytes = sizeof(hg_complex_float) * order * order * (size_t)geometry->sites[p];
        HG_TRY(hg_zero(geometry->context, coarse->diagonal[p], bytes));
        HG_TRY(hg_zero(geometry->context, coarse->links[p], HG_DIRECTIONS * bytes));
    }
    return hg_coarse_update(coarse, (hg_complex[]){{1, 0}, {1, 0}});
}

static hg_status time_on(hg_pool *pool, hg_geometry *geometry, const hg_multigrid_plan *plan,
                         int components, int columns, double *seconds) {
    hg_coarse coarse;
    hg_field fields[2];
    HG_TRY(hg_coarse_create(pool, geometry, components, plan->precision, &coarse));
    if (plan->narrows_links)
        HG_TRY(hg_coarse_narrow(pool, &coarse));
    HG_TRY(fill_operator(&coarse));
    HG_TRY(hg_field_create_many(
        pool, hg_field_shape(geometry, components, columns, plan->precision), 2, fields));
    HG_TRY(hg_tune_coarse_hop(&coarse, fields[0], fields[1]));
    return hg_time_coarse_hop(&coarse, fields[0], fields[1], seconds);
}

static hg_status time_level(const hg_comm *comm, const hg_multigrid_plan *plan,
                            const hg_level_plan *level, int columns, double *seconds) {
    hg_pool pool = {.context = comm->context};
    hg_geometry geometry;
    hg_status status = hg_geometry_create(comm, &level->grid, &geometry);
    if (status == HG_OK)
        status = time_on(&pool, &geometry, plan, level->components, columns, seconds);
    hg_pool_release(&pool);
    hg_geometry_destroy(&geometry);
    return status;
}

static hg_status try_whole(const hg_comm *comm, hg_multigrid_plan *plan, int index, int columns) {
    hg_level_plan whole = plan->level[index];
    hg_hold_whole(&whole.grid);
    double split_seconds = 0;
    double whole_seconds = 0;
    if (!hg_only_counts(comm->context)) {
        HG_TRY(time_level(comm, plan, &plan->level[index], columns, &split_seconds));
        HG_TRY(time_level(comm, plan, &whole, columns, &whole_seconds));
        hg_log(comm->context, "multigrid level %d: a hop takes %.0f us split, and %.0f us whole",
               index, 1e6 * split_seconds, 1e6 * whole_seconds);
    }
    if (split_seconds >= LEAST_SPEEDUP * whole_seconds)
        plan->level[index] = whole;
    return HG_OK;
}

static bool is_split(const hg_level_plan *level) {
    return hg_volume(level->grid.ranks) > 1;
}

hg_status hg_gather_by_measurement(const hg_comm *comm, int columns, hg_multigrid_plan *plan) {
    for (int index = plan->levels - 1; index > 0; index--) {
        const hg_level_plan *level = &plan->level[index];
        if (is_split(level) && hg_volume(level->grid.global) <= HG_MAX_GATHERED_SITES)
            HG_TRY(try_whole(comm, plan, index, columns));
        if (is_split(level))
            break;
    }
    return HG_OK;
}
