/* Decides which buffer holds the data at each step, and plans the local transforms. */
#include "fft3d/plan.h"

/* The data between two operations. */
typedef struct {
    hg_buffer buffer;
    hg_array array;
    bool is_real;
} position;

static hg_status plan_move(hg_fft3d *plan, position *data, hg_buffer to, const hg_array *array,
                           double scale, hg_move *move) {
    *move = (hg_move){
        {.precision = plan->route.problem.precision, .is_real = data->is_real, .scale = scale},
        data->buffer,
        to};
    const hg_copy_job job = hg_copy_job_between(&data->array, array, &array->block);
    data->buffer = to;
    data->array = *array;
    return hg_copy_batch_load(&plan->pool, &job, array->span > 0, &move->jobs);
}

static bool same_shape(const hg_local_shape *a, const hg_local_shape *b) {
    return a->rank == b->rank && a->lengths[0] == b->lengths[0] && a->lengths[1] == b->lengths[1] &&
           a->lengths[2] == b->lengths[2] && a->count == b->count && a->stride == b->stride &&
           a->real_pitch == b->real_pitch && a->backward == b->backward;
}

/* cuFFT cannot be asked without a GPU. It transforms short complex lines whose lengths have small
 * factors in one kernel, with no work area, and real ones too if the lengths are powers of two.
 * Otherwise it takes about one copy of the data. */
static size_t expected_cufft_work(const hg_local_shape *shape) {
    size_t bytes = 2 * hg_real_bytes(shape->precision) * (size_t)shape->count;
    bool is_simple = true;
    for (int i = 0; i < shape->rank; i++) {
        int64_t rest = shape->lengths[i];
        bytes *= (size_t)(shape->real_pitch && i == shape->rank - 1 ? rest / 2 + 1 : rest);
        for (int factor = 2; factor <= (shape->real_pitch ? 2 : 7); factor++)
            while (rest % factor == 0)
                rest /= factor;
        is_simple &= rest == 1 && shape->lengths[i] <= 2048;
    }
    return is_simple ? 0 : bytes;
}

hg_status hg_find_local_plan(hg_fft3d *plan, const hg_local_shape *shape, void **found) {
    for (int i = 0; i < plan->local_plan_count; i++) {
        if (same_shape(&plan->local_plans[i].shape, shape)) {
            *found = plan->local_plans[i].plan;
            return HG_OK;
        }
    }
    hg_local_plan *local = &plan->local_plans[plan->local_plan_count++];
    local->shape = *shape;
    size_t work_bytes = 0;
    if (!hg_only_counts(plan->comm->context))
        HG_TRY(plan->library.create(&plan->pool, shape, &local->plan, &work_bytes));
    else if (plan->comm->context->device.is_gpu)
        work_bytes = expected_cufft_work(shape);
    plan->work_bytes = HG_MAX(plan->work_bytes, work_bytes);
    *found = local->plan;
    return HG_OK;
}

/* The library's share: the station's dimensions from `first_dim` on. */
static hg_status plan_transforms(hg_fft3d *plan, hg_step *step, bool backward, int first_dim,
                                 const hg_array *from, const hg_array *to) {
    const hg_station *station = &plan->route.stations[step->station];
    const hg_array *field = backward ? to : from;
    hg_local_shape shape = {.stride = field->strides[station->last_dim],
                            .real_pitch =
                                step->station == plan->route.real_station ? field->strides[2] : 0,
                            .precision = plan->route.problem.precision,
                            .backward = backward};
    int64_t points = 1;
    for (int dim = first_dim; dim <= station->last_dim; dim++) {
        shape.lengths[shape.rank++] = plan->route.problem.shape[dim - 1];
        points *= plan->route.problem.shape[dim - 1];
    }
    for (int i = 0; i < step->chunk_count; i++) {
        const hg_block part = hg_station_chunk(station, &field->block, i, step->chunk_count);
        shape.count = hg_block_volume(&part) / points;
        if (shape.count == 0)
            continue;
        hg_chunk *chunk = &step->chunks[i];
        chunk->from_offset = hg_array_offset(from, &part);
        chunk->to_offset = hg_array_offset(to, &part);
        HG_TRY(hg_find_local_plan(plan, &shape, &chunk->transform));
    }
    return HG_OK;
}

static hg_status plan_lines(hg_fft3d *plan, hg_step *step, bool backward, const hg_array *from,
                            const hg_array *to) {
    const hg_station *station = &plan->route.stations[step->station];
    for (int i = 0; i < step->chunk_count; i++) {
        const hg_block points = hg_station_chunk(station, &from->block, i, step->chunk_count);
        const hg_block modes = hg_station_chunk(station, &to->block, i, step->chunk_count);
        const hg_copy_job job = hg_copy_job_between(to, to, &modes);
        hg_line_pass *pass = &step->chunks[i].lines;
        *pass = (hg_line_pass){
            .precision = plan->route.problem.precision, .backward = backward, .scale = 1};
        HG_TRY(hg_line_pass_load(&plan->pool, from, &points, &modes, &job, 1, pass));
    }
    return HG_OK;
}

/* For all of the station's strided dimensions, but for one that is fused with the packing. */
static hg_status plan_columns(hg_fft3d *plan, hg_step *step, bool backward, const hg_array *array) {
    const hg_station *station = &plan->route.stations[step->station];
    for (int i = 0; i < step->chunk_count; i++) {
        const hg_block part = hg_station_chunk(station, &array->block, i, step->chunk_count);
        const hg_copy_job job = hg_copy_job_between(array, array, &part);
        hg_column_pass *pass = step->chunks[i].columns;
        for (int dim = station->first_dim; dim <= station->last_dim; dim++) {
            if (dim == step->fused_dim || dim == HG_DIMS - 1 || part.extents[dim] == 1)
                continue;
            *pass = (hg_column_pass){
                .precision = plan->route.problem.precision, .backward = backward, .scale = 1};
            HG_TRY(hg_column_pass_load(&plan->pool, array, &part, dim, &part, &job, 1, pass++));
        }
    }
    return HG_OK;
}

static bool fuses(hg_fft3d *plan, hg_step *step, bool backward, const hg_array *array, int dim) {
    return step->exchanges && hg_columns_suit(&array->block, dim) &&
           hg_exchange_cuts_only(plan, step, backward, dim);
}

/* Both rules are from cuFFT 12.0 on an H200, which then mostly takes 1.2 to 2.4 times as long. */
static bool library_is_slow_on_columns(const hg_fft3d_problem *problem, int dim) {
    const int64_t length = problem->shape[dim - 1];
    return problem->precision == HG_DOUBLE && length > 384 && !hg_is_power_of_two(length);
}

static bool library_is_slow_on_lines(const hg_fft3d_problem *problem, bool of_reals) {
    return (of_reals || problem->precision == HG_DOUBLE) && !hg_is_power_of_two(problem->shape[2]);
}

/* Shares the station's dimensions between the library and our own passes. Each rank decides for
 * itself, since the result is the same. */
static hg_status plan_passes(hg_fft3d *plan, hg_step *step, bool backward, const hg_array *from,
                             const hg_array *to) {
    enum { ROWS = HG_DIMS - 1 };
    const hg_fft3d_problem *problem = &plan->route.problem;
    const int first = plan->route.stations[step->station].first_dim;
    const int last = plan->route.stations[step->station].last_dim;
    const bool has_reals = step->station == plan->route.real_station;
    if (plan->choices.packing == HG_FFT_SEPARATE_PACKING || (backward && has_reals))
        return plan_transforms(plan, step, backward, first, from, to);

    const bool lines_suit = hg_lines_suit(&from->block, has_reals);
    if (first == ROWS) {
        if (!step->exchanges || !lines_suit || !hg_exchange_cuts_only(plan, step, backward, ROWS))
            return plan_transforms(plan, step, backward, first, from, to);
        step->fused_dim = ROWS;
        return HG_OK;
    }

    bool columns_suit = true;
    /* cuFFT is several times slower on two strided axes at once. */
    bool columns_pay =
        first < last && last < ROWS && problem->shape[0] > 1 && problem->shape[1] > 1;
    for (int dim = first; dim <= last && dim < ROWS; dim++) {
        if (problem->shape[dim - 1] == 1) /* as in a 2-D array */
            continue;
        columns_suit &= hg_columns_suit(&to->block, dim);
        if (fuses(plan, step, backward, to, dim))
            step->fused_dim = dim;
        columns_pay |= step->fused_dim == dim || library_is_slow_on_columns(problem, dim);
    }
    if (!columns_suit || !columns_pay) {
        step->fused_dim = last == ROWS && step->fused_dim == first ? first : 0;
        return plan_transforms(plan, step, backward, step->fused_dim ? first + 1 : first, from, to);
    }
    if (last == ROWS)
        HG_TRY(lines_suit && library_is_slow_on_lines(problem, has_reals)
                   ? plan_lines(plan, step, backward, from, to)
                   : plan_transforms(plan, step, backward, ROWS, from, to));
    return plan_columns(plan, step, backward, to);
}

/* Real transforms are the awkward ones. In place they need padded rows, which the caller's arrays
 * lack; out of place the backward one destroys its input, and cuFFT wants each chunk of reals
 * aligned like a complex number. */
static hg_status place_real_transform(hg_fft3d *plan, hg_step *step, bool backward,
                                      position *data) {
    if (!backward) {
        const hg_array padded =
            hg_route_array(&plan->route, step->station, HG_FIELD_SIDE, plan->comm->rank, true);
        const bool misaligned = step->chunk_count > 1 && plan->route.problem.shape[2] % 2 == 1;
        if (data->buffer == HG_IN_INPUT && misaligned)
            return plan_move(plan, data, HG_IN_OUTPUT, &padded, 1, &step->before);
    } else if (data->buffer == HG_IN_INPUT) {
        const hg_array same = data->array;
        if (step->exchanges)
            return plan_move(plan, data, HG_IN_OUTPUT, &same, 1, &step->before);
        return plan_move(plan, data, HG_IN_RECEIVED, &same, hg_backward_scale(&plan->route.problem),
                         &step->before);
    } else if (data->buffer == HG_IN_OUTPUT && !step->exchanges) {
        step->to = HG_IN_RECEIVED;
    }
    return HG_OK;
}

static hg_status plan_folds(hg_fft3d *plan, hg_step *step, bool backward, const hg_array *from,
                            const hg_array *to) {
    const double scale =
        backward && plan->route.count == 1 ? hg_backward_scale(&plan->route.problem) : 1;
    for (int i = 0; i < step->chunk_count; i++)
        HG_TRY(hg_plan_folded_chunk(plan, step->station, backward, from, to, i, step->chunk_count,
                                    scale, &step->chunks[i].folded));
    return HG_OK;
}

static hg_status plan_step(hg_fft3d *plan, hg_step *step, bool backward, position *data) {
    const hg_route *route = &plan->route;
    step->chunk_count = step->exchanges ? plan->choices.chunks : 1;
    HG_TRY(HG_ALLOCATE(&plan->pool, HG_HOST, step->chunks, step->chunk_count));
    if (route->stations[step->station].last_dim == 0) {
        step->from = step->to = data->buffer;
        return HG_OK;
    }
    step->to = HG_IN_OUTPUT;
    const bool folds = hg_station_folds(plan, step->station);
    if (step->station == route->real_station && !folds)
        HG_TRY(place_real_transform(plan, step, backward, data));
    step->from = data->buffer;

    const hg_side side = backward ? HG_FIELD_SIDE : HG_SPECTRUM_SIDE;
    step->entering = data->array;
    *data = (position){
        step->to, hg_route_array(route, step->station, side, plan->comm->rank, step->exchanges),
        hg_route_holds_reals(route, step->station, side)};
    return (folds ? plan_folds : plan_passes)(plan, step, backward, &step->entering, &data->array);
}

hg_status hg_plan_program(hg_fft3d *plan, hg_program *program, hg_schedule *schedule) {
    const hg_route *route = &plan->route;
    const bool backward = program->backward;
    const hg_side enters = backward ? HG_SPECTRUM_SIDE : HG_FIELD_SIDE;
    position data = {.buffer = HG_IN_INPUT};
    program->count = route->count;
    for (int i = 0; i < route->count; i++) {
        hg_step *step = &program->steps[i];
        step->station = backward ? route->count - 1 - i : i;
        step->exchanges = i < route->count - 1;
        data.array = hg_route_array(route, step->station, enters, plan->comm->rank, i > 0);
        data.is_real = hg_route_holds_reals(route, step->station, enters);
        HG_TRY(hg_agree(plan->comm, plan_step(plan, step, backward, &data)));
        if (step->exchanges)
            HG_TRY(hg_plan_exchange(plan, program, step, &data.array, schedule, &data.buffer));
    }

    /* Otherwise the scale has come free with a copy on the way. */
    const bool unscaled =
        backward && route->count == 1 && !route->problem.is_real && !hg_station_folds(plan, 0);
    const double scale = unscaled ? hg_backward_scale(&route->problem) : 1;
    if (data.buffer == HG_IN_OUTPUT && scale == 1)
        return HG_OK;
    const hg_array result = data.array;
    return hg_agree(plan->comm,
                    plan_move(plan, &data, HG_IN_OUTPUT, &result, scale, &program->after));
}
