#include "fft3d/walls.h"

#include "fft3d/plan.h"
#include "fft3d/problem.h"

#include <math.h>
#include <string.h>

hg_wall_series hg_series_of(const hg_fft3d_problem *problem) {
    hg_wall_series series = {0};
    for (int axis = 0; axis < 3; axis++)
        series.is_sine[axis] = problem->kinds[axis] == HG_FFT_SINE;
    return series;
}

bool hg_station_folds(const hg_fft3d *plan, int station) {
    const hg_route *route = &plan->route;
    const hg_station *own = &route->stations[station];
    /* The library alone cannot make a whole spectrum of reals, or leave them real. */
    bool folds = own->last_dim > 0 && hg_route_holds_reals(route, station, HG_FIELD_SIDE) &&
                 !hg_fft3d_halves(&route->problem);
    for (int dim = HG_MAX(own->first_dim, 1); dim <= own->last_dim; dim++)
        folds |= route->problem.kinds[dim - 1] != HG_FFT_FOURIER;
    return folds;
}

/* The chunk in scratch memory, before and after the library's forward transform. */
typedef struct {
    hg_array points, modes;
    bool is_half;
} scratch_arrays;

static scratch_arrays lay_out_scratch(const hg_route *route, int station, const hg_block *points) {
    const hg_station *own = &route->stations[station];
    const int real_bytes = (int)hg_real_bytes(route->problem.precision);
    const bool is_half = own->last_dim == HG_DIMS - 1 && route->problem.is_real &&
                         (hg_fft3d_halves(&route->problem) ||
                          hg_route_holds_reals(route, station, HG_SPECTRUM_SIDE));
    hg_block modes = *points;
    if (is_half)
        modes.extents[3] = modes.extents[3] / 2 + 1;
    const hg_array complex_modes =
        hg_array_of(&modes, own->order, modes.extents[3], 2 * real_bytes);
    return (scratch_arrays){
        is_half ? hg_array_of(points, own->order, 2 * modes.extents[3], real_bytes) : complex_modes,
        complex_modes, is_half};
}

static bool own_passes_suit(const hg_fft3d *plan, int station, const scratch_arrays *scratch) {
    bool suit = plan->choices.packing == HG_FFT_FUSED_PACKING && scratch->is_half &&
                hg_lines_suit(&scratch->points.block, true);
    for (int dim = plan->route.stations[station].first_dim; dim < HG_DIMS - 1; dim++)
        suit &= hg_columns_suit(&scratch->modes.block, dim);
    return suit;
}

/* With whole cache lines in each row. The spare columns are transformed too, and ignored. */
static hg_array with_aligned_rows(const hg_array *modes, hg_order order) {
    enum { ALIGNMENT = 128 };
    const int64_t unit = ALIGNMENT / modes->element_bytes;
    hg_block block = modes->block;
    block.extents[3] = HG_CEIL_DIV(block.extents[3], unit) * unit;
    return hg_array_of(&block, order, block.extents[3], modes->element_bytes);
}

/* Into `aligned`, of which `modes` is the part that counts. */
static hg_status plan_own_passes(hg_fft3d *plan, int first_dim, const hg_array *from,
                                 const hg_block *points, const hg_block *modes,
                                 const hg_array *aligned, hg_folded_chunk *folded) {
    const hg_precision precision = plan->route.problem.precision;
    const hg_copy_job job = hg_copy_job_between(aligned, aligned, &aligned->block);
    folded->lines = (hg_line_pass){.precision = precision, .scale = 1};
    HG_TRY(hg_line_pass_load(&plan->pool, from, points, modes, &job, 1, &folded->lines));
    for (int dim = first_dim; dim < HG_DIMS - 1; dim++) {
        hg_column_pass *pass = &folded->columns[dim - 1];
        *pass = (hg_column_pass){.precision = precision, .scale = 1};
        HG_TRY(hg_column_pass_load(&plan->pool, aligned, &aligned->block, dim, &aligned->block,
                                   &job, 1, pass));
    }
    return HG_OK;
}

/* A pass over `part`, whose extents count only along the dimensions that it does not fold. */
static hg_fold_args describe_pass(const hg_route *route, int station, bool makes_modes,
                                  const hg_array *from, const hg_array *to, const hg_block *part) {
    const hg_station *own = &route->stations[station];
    hg_fold_args pass = {.from = hg_numbers_of(from, route->problem.precision, NULL),
                         .to = hg_numbers_of(to, route->problem.precision, NULL),
                         .scale = 1};
    memcpy(pass.extents, part->extents, sizeof pass.extents);
    for (int dim = own->first_dim; dim <= own->last_dim; dim++) {
        if (route->problem.kinds[dim - 1] == HG_FFT_FOURIER)
            continue;
        const int64_t length = pass.dims[dim].length = route->problem.shape[dim - 1];
        pass.extents[dim] = makes_modes ? length / 2 + 1 : length;
    }
    pass.rows = hg_count_rows(pass.extents);
    return pass;
}

hg_status hg_plan_folded_chunk(hg_fft3d *plan, int station, bool backward, const hg_array *from,
                               const hg_array *to, int chunk, int chunks, double scale,
                               hg_folded_chunk *folded) {
    const hg_route *route = &plan->route;
    const hg_station *own = &route->stations[station];
    const hg_precision precision = route->problem.precision;
    const hg_block from_part = hg_station_chunk(own, &from->block, chunk, chunks);
    const hg_block to_part = hg_station_chunk(own, &to->block, chunk, chunks);
    const hg_block *points = backward ? &to_part : &from_part;
    if (hg_block_volume(points) == 0)
        return HG_OK;
    scratch_arrays scratch = lay_out_scratch(route, station, points);
    const hg_block modes = scratch.modes.block;
    const bool takes_own_passes = !backward && own_passes_suit(plan, station, &scratch);
    if (takes_own_passes)
        scratch.modes = with_aligned_rows(&scratch.modes, own->order);
    const hg_array *enters = backward ? &scratch.modes : &scratch.points;
    const hg_array *leaves = backward ? &scratch.points : &scratch.modes;
    *folded = (hg_folded_chunk){
        .before = describe_pass(route, station, backward, from, enters, &from_part),
        .after = describe_pass(route, station, !backward, leaves, to, &to_part),
        .from_offset = hg_array_offset(from, &from_part),
        .to_offset = hg_array_offset(to, &to_part)};
    folded->before.backward = folded->after.backward = backward;
    folded->before.is_half = folded->after.is_half =
        scratch.is_half && folded->after.dims[3].length > 0;
    folded->after.scale = scale;
    plan->walls.scratch_bytes = HG_MAX(plan->walls.scratch_bytes, hg_array_bytes(&scratch.modes));
    if (takes_own_passes)
        return plan_own_passes(plan, own->first_dim, from, points, &modes, &scratch.modes, folded);

    hg_local_shape shape = {.count = hg_block_volume(points),
                            .stride = scratch.points.strides[own->last_dim],
                            .real_pitch = scratch.is_half ? scratch.points.strides[2] : 0,
                            .precision = precision,
                            .backward = backward};
    for (int dim = own->first_dim; dim <= own->last_dim; dim++) {
        shape.lengths[shape.rank++] = points->extents[dim];
        shape.count /= points->extents[dim];
    }
    return hg_find_local_plan(plan, &shape, &folded->transform);
}

static hg_status upload_twiddles(hg_fft3d *plan, hg_pool *scratch, int axis) {
    const int64_t n = plan->route.problem.shape[axis];
    hg_complex *twiddles = NULL;
    HG_TRY(HG_ALLOCATE(scratch, HG_HOST, twiddles, n));
    for (int64_t k = 0; k < n && !hg_only_counts(scratch->context); k++) {
        const double angle = M_PI / 2 * (double)k / (double)n;
        twiddles[k] = (hg_complex){cos(angle), -sin(angle)};
    }
    return hg_pool_upload(&plan->pool, twiddles, (size_t)n * sizeof *twiddles,
                          (void *)&plan->walls.twiddles[axis]);
}

hg_status hg_allocate_walls(hg_fft3d *plan) {
    if (plan->walls.scratch_bytes == 0)
        return HG_OK;
    hg_pool scratch = {.context = plan->pool.context};
    hg_status status = HG_OK;
    for (int axis = 0; axis < 3 && status == HG_OK; axis++)
        if (plan->route.problem.kinds[axis] != HG_FFT_FOURIER)
            status = upload_twiddles(plan, &scratch, axis);
    hg_pool_release(&scratch);
    HG_TRY(status);
    return HG_ALLOCATE(&plan->pool, HG_DEVICE, plan->walls.scratch, plan->walls.scratch_bytes);
}

static hg_status run_pass(const hg_fft3d *plan, hg_fold_args pass, bool makes_modes,
                          const hg_wall_series *series, const char *from, char *to) {
    pass.from.data = (char *)from;
    pass.to.data = to;
    for (int axis = 0; axis < 3; axis++) {
        hg_fold_axis *own = &pass.dims[axis + 1];
        own->is_sine = series->is_sine[axis];
        own->shift = series->shifts[axis];
        own->twiddles = plan->walls.twiddles[axis];
    }
    return makes_modes ? HG_RUN_ROWS(plan->pool.context, hg_fold_modes, &pass)
                       : HG_RUN_ROWS(plan->pool.context, hg_fold_points, &pass);
}

static hg_status run_own_passes(const hg_fft3d *plan, const hg_folded_chunk *folded,
                                const hg_wall_series *series, const char *from) {
    hg_context *context = plan->pool.context;
    char *scratch = plan->walls.scratch;
    hg_line_pass lines = folded->lines;
    for (int dim = 1; dim < HG_DIMS; dim++)
        lines.folds[dim] = (hg_fold_axis){.length = folded->before.dims[dim].length,
                                          .is_sine = series->is_sine[dim - 1]};
    HG_TRY(hg_line_pass_run(context, &lines, from, scratch, context->device.stream));
    for (int i = HG_COUNT_OF(folded->columns) - 1; i >= 0; i--)
        HG_TRY(hg_column_pass_run(context, &folded->columns[i], scratch, scratch,
                                  context->device.stream));
    return HG_OK;
}

hg_status hg_run_folded_chunk(const hg_fft3d *plan, const hg_folded_chunk *folded,
                              const hg_wall_series *series, const char *from, char *to) {
    char *scratch = plan->walls.scratch;
    if (folded->lines.length > 0) {
        HG_TRY(run_own_passes(plan, folded, series, from));
    } else {
        HG_TRY(run_pass(plan, folded->before, folded->before.backward, series,
                        from + folded->from_offset, scratch));
        HG_TRY(plan->library.run(folded->transform, scratch, scratch, plan->work));
    }
    return run_pass(plan, folded->after, !folded->after.backward, series, scratch,
                    to + folded->to_offset);
}
