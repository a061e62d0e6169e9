#include "fft3d/free_space.h"

#include "fft3d/green.h"
#include "fft3d/padded.h"
#include "fft3d/plan.h"

#include <math.h>

_Static_assert(2 * HG_MAX_FREE_EXTENT <= HG_LONGEST_PADDED_AXIS, "the longest axis must fit");

enum { NO_SLOPE = -1 };

/* The members of a batch take turns in all the arrays but `moved`. */
struct hg_free_space {
    hg_pool pool;
    hg_fft3d *to_planes, *to_lines;
    char *moved; /* the batch in planes, unless the caller has it so */
    size_t member_bytes;
    int lengths[3]; /* with the zeros */
    const double *slopes[3];

    char *rows; /* of the planes, padded and transformed along axis 2 */
    size_t rows_bytes;
    hg_copy_batch pad, crop;
    void *row_transforms[2]; /* forward, backward */
    void *work;

    char *spectrum;                  /* along axes 1 and 2, in planes or in lines */
    hg_padded_pass across, convolve; /* along axis 1, forward; and along axis 0 */
};

static hg_array planes_of(const hg_fft3d *to_planes) {
    hg_array planes = hg_spectrum_array(to_planes);
    planes.block.extents[0] = HG_MIN(planes.block.extents[0], 1);
    return planes;
}

static int modes_in_row(const hg_free_space *self) {
    return self->to_planes->route.problem.is_real ? self->lengths[2] / 2 + 1 : self->lengths[2];
}

static hg_status plan_exchange(hg_free_space *self) {
    const hg_comm *comm = self->to_planes->comm;
    const hg_fft3d_problem *field = &self->to_planes->route.problem;
    const hg_fft3d_choices *chosen = &self->to_planes->choices;
    hg_fft3d_problem problem = {.shape = {field->shape[0], self->lengths[1], modes_in_row(self)},
                                .batch = 1,
                                .precision = field->precision,
                                .directions = HG_FFT_BOTH_WAYS,
                                .kinds = {HG_FFT_NONE, HG_FFT_NONE, HG_FFT_NONE}};
    const int64_t share = HG_CEIL_DIV(problem.shape[1], comm->size);
    const int64_t first = HG_MIN(share * comm->rank, problem.shape[1]);
    const hg_box lines = {
        {0, first, 0},
        {problem.shape[0], HG_MIN(share, problem.shape[1] - first), problem.shape[2]}};
    problem.spectrum_box = &lines;
    hg_fft3d_choices choices = {.chunks = chosen->chunks > 1 ? chosen->chunks : 0,
                                .transport = self->to_planes->requested};
    choices.transport.quiet = true;
    return hg_fft3d_create(comm, &problem, &choices, &self->to_lines);
}

static hg_status plan_rows(hg_free_space *self) {
    const hg_fft3d_problem *problem = &self->to_planes->route.problem;
    const hg_array planes = planes_of(self->to_planes);
    const int64_t pitch = (problem->is_real ? 2 : 1) * (int64_t)modes_in_row(self);
    const hg_array rows =
        hg_array_of(&planes.block, (hg_order){{0, 1, 2, 3}}, pitch, planes.element_bytes);
    self->member_bytes = (size_t)hg_block_volume(&planes.block) * (size_t)planes.element_bytes;
    self->rows_bytes = hg_array_bytes(&rows);
    if (self->member_bytes == 0)
        return HG_OK;
    HG_TRY(HG_ALLOCATE(&self->pool, HG_DEVICE, self->rows, self->rows_bytes));
    self->pad = self->crop =
        (hg_copy_batch){.precision = problem->precision, .is_real = problem->is_real, .scale = 1};
    const hg_copy_job pad = hg_copy_job_between(&planes, &rows, &planes.block);
    const hg_copy_job crop = hg_copy_job_between(&rows, &planes, &planes.block);
    HG_TRY(hg_copy_batch_load(&self->pool, &pad, 1, &self->pad));
    HG_TRY(hg_copy_batch_load(&self->pool, &crop, 1, &self->crop));
    for (int backward = 0; backward < 2; backward++) {
        const hg_local_shape shape = {.rank = 1,
                                      .lengths = {self->lengths[2]},
                                      .count = hg_block_volume(&planes.block) / problem->shape[2],
                                      .stride = 1,
                                      .real_pitch = problem->is_real ? pitch : 0,
                                      .precision = problem->precision,
                                      .backward = backward};
        HG_TRY(hg_find_local_plan(self->to_lines, &shape, &self->row_transforms[backward]));
    }
    return hg_pool_allocate(&self->pool, HG_DEVICE, self->to_lines->work_bytes, 1,
                            (void *)&self->work);
}

static hg_status plan_passes(hg_free_space *self) {
    const hg_fft3d_problem *problem = &self->to_planes->route.problem;
    const hg_array planes = hg_field_array(self->to_lines);
    const hg_array lines = hg_spectrum_array(self->to_lines);
    const uint32_t row = (uint32_t)modes_in_row(self);
    HG_TRY(HG_ALLOCATE(&self->pool, HG_DEVICE, self->spectrum, self->to_lines->buffer_bytes));
    self->across = (hg_padded_pass){.operation = HG_POINTS_TO_MODES,
                                    .precision = problem->precision,
                                    .columns = (uint32_t)planes.block.extents[1] * row,
                                    .row = row,
                                    .from = {self->rows, row, problem->shape[1] * row},
                                    .to = {self->spectrum, planes.strides[2], planes.strides[1]}};
    const hg_padded_array in_lines = {self->spectrum, lines.strides[1], lines.strides[2]};
    self->convolve = (hg_padded_pass){.operation = HG_CONVOLVE,
                                      .precision = problem->precision,
                                      .columns = (uint32_t)lines.block.extents[2] * row,
                                      .row = row,
                                      .from = in_lines,
                                      .to = in_lines};
    HG_TRY(hg_padded_axis_create(&self->pool, (int)problem->shape[1], problem->precision,
                                 &self->across.axis));
    return hg_padded_axis_create(&self->pool, (int)problem->shape[0], problem->precision,
                                 &self->convolve.axis);
}

/* `box` has the sides of half the padded box. */
static hg_status make_kernel(hg_free_space *self, const hg_poisson_equation *box) {
    const hg_block lines = hg_spectrum_array(self->to_lines).block;
    const int *lengths = self->lengths;
    if (hg_block_volume(&lines) == 0)
        return HG_OK;
    const int64_t halves[3] = {lengths[0] / 2, lengths[1] / 2, lengths[2] / 2};
    const int first = (int)lines.origin[2];
    const int last = first + (int)lines.extents[2] - 1;
    const int lowest = HG_MIN(first, lengths[1] - last);
    const int highest = HG_MIN(HG_MIN(last, lengths[1] - first), lengths[1] / 2);
    const hg_block sizes = {{0, 0, lowest, 0},
                            {1, halves[0] + 1, highest - lowest + 1, halves[2] + 1}};
    self->convolve.kernel =
        (hg_even_kernel){.axis_stride = sizes.extents[2] * sizes.extents[3],
                         .row_stride = sizes.extents[3],
                         .first_modes = {first, 0},
                         .lengths = {lengths[1], lengths[2]},
                         .lowest = {lowest, 0},
                         .scale = 1 / ((double)lengths[0] * lengths[1] * lengths[2])};
    return hg_green_spectrum(&self->pool, box, halves, &sizes, &self->convolve.kernel.values);
}

static hg_status upload_slopes(hg_free_space *self, const hg_poisson_equation *box, int axis) {
    const int length = self->lengths[axis];
    const double spacing = 2 * box->sides[axis] / length;
    double slopes[HG_LONGEST_PADDED_AXIS];
    for (int mode = 0; mode < length; mode++) {
        const double k = M_PI * (2 * mode > length ? mode - length : mode) / box->sides[axis];
        const double slope = box->is_second_order ? sin(k * spacing) / spacing : k;
        slopes[mode] = 2 * mode == length ? 0 : slope; /* that wave is flat at the points */
    }
    return hg_pool_upload(&self->pool, slopes, sizeof *slopes * (size_t)length,
                          (void *)&self->slopes[axis]);
}

static hg_status prepare(hg_free_space *self, const hg_poisson_equation *equation) {
    const hg_fft3d *plan = self->to_planes;
    hg_poisson_equation box = *equation;
    for (int axis = 0; axis < 3; axis++) {
        box.sides[axis] *= self->lengths[axis] / (2 * (double)plan->route.problem.shape[axis]);
        HG_TRY(upload_slopes(self, &box, axis));
    }
    if (plan->route.count > 1)
        HG_TRY(HG_ALLOCATE(&self->pool, HG_DEVICE, self->moved, plan->buffer_bytes));
    HG_TRY(plan_rows(self));
    HG_TRY(plan_passes(self));
    return make_kernel(self, &box);
}

hg_status hg_free_space_create(hg_fft3d *plan, const hg_poisson_equation *equation,
                               hg_free_space **solver) {
    hg_pool pool = {.context = plan->comm->context};
    *solver = NULL;
    const hg_status status = hg_agree(plan->comm, HG_ALLOCATE(&pool, HG_HOST, *solver, 1));
    hg_free_space *self = *solver;
    if (!self)
        return status;
    *self = (hg_free_space){.pool = pool, .to_planes = plan};
    HG_TRY(status);
    for (int axis = 0; axis < 3; axis++)
        self->lengths[axis] = hg_padded_length((int)plan->route.problem.shape[axis]);
    HG_TRY(plan_exchange(self));
    return hg_agree(plan->comm, prepare(self, equation));
}

void hg_free_space_destroy(hg_free_space *solver) {
    if (!solver)
        return;
    hg_fft3d_destroy(solver->to_lines);
    hg_pool_release(&solver->pool);
}

static hg_status transform_rows(const hg_free_space *self, bool backward) {
    return self->rows ? self->to_lines->library.run(self->row_transforms[backward], self->rows,
                                                    self->rows, self->work)
                      : HG_OK;
}

/* Leaves in planes the spectrum of u or, with `slopes`, of its derivative along axis 0. */
static hg_status convolve(hg_free_space *self, const char *f, const double *slopes) {
    hg_context *context = self->pool.context;
    const bool exchanges = self->to_lines->route.count > 1;
    if (self->rows)
        HG_TRY(hg_zero(context, self->rows, self->rows_bytes));
    HG_TRY(hg_copy_batch_run(context, &self->pad, f, self->rows, context->device.stream));
    HG_TRY(transform_rows(self, false));
    HG_TRY(hg_padded_pass_run(context, &self->across));
    if (exchanges)
        HG_TRY(hg_fft3d_forward(self->to_lines, self->spectrum, self->spectrum));
    self->convolve.axis_slopes = slopes;
    HG_TRY(hg_padded_pass_run(context, &self->convolve));
    return exchanges ? hg_fft3d_backward(self->to_lines, self->spectrum, self->spectrum) : HG_OK;
}

/* The field of that spectrum, or its derivative along axis 1 or 2. The spectrum stays. */
static hg_status sum_modes(const hg_free_space *self, int axis, char *field) {
    hg_context *context = self->pool.context;
    hg_padded_pass back = self->across;
    back.operation = HG_MODES_TO_POINTS;
    back.from = self->across.to;
    back.to = self->across.from;
    back.axis_slopes = axis == 1 ? self->slopes[1] : NULL;
    back.row_slopes = axis == 2 ? self->slopes[2] : NULL;
    HG_TRY(hg_padded_pass_run(context, &back));
    HG_TRY(transform_rows(self, true));
    return hg_copy_batch_run(context, &self->crop, self->rows, field, context->device.stream);
}

/* u comes last, and so may replace f. */
static hg_status solve_member(hg_free_space *self, size_t offset, const char *f, char *u,
                              void *const gradient[3]) {
    if (gradient[0]) {
        HG_TRY(convolve(self, f + offset, self->slopes[0]));
        HG_TRY(sum_modes(self, NO_SLOPE, (char *)gradient[0] + offset));
    }
    HG_TRY(convolve(self, f + offset, NULL));
    for (int axis = 1; axis < 3; axis++)
        if (gradient[axis])
            HG_TRY(sum_modes(self, axis, (char *)gradient[axis] + offset));
    return sum_modes(self, NO_SLOPE, u + offset);
}

static hg_status return_from_planes(const hg_free_space *self, void *field) {
    if (!field || !self->moved)
        return HG_OK;
    const size_t bytes = self->member_bytes * (size_t)self->to_planes->route.problem.batch;
    HG_TRY(hg_copy(self->pool.context, self->moved, field, bytes));
    return hg_fft3d_backward(self->to_planes, self->moved, field);
}

/* The caller knows only its own plan. */
static void pass_traffic_on(hg_free_space *self) {
    hg_fft3d_traffic *all = &self->to_planes->traffic;
    hg_fft3d_traffic *own = &self->to_lines->traffic;
    all->bytes_sent += own->bytes_sent;
    all->messages += own->messages;
    *own = (hg_fft3d_traffic){0};
}

hg_status hg_free_space_solve(hg_free_space *solver, const void *f, void *u,
                              void *const gradient[3]) {
    static void *const NO_GRADIENT[3] = {NULL, NULL, NULL};
    void *const *derivatives = gradient ? gradient : NO_GRADIENT;
    if (hg_only_counts(solver->pool.context))
        return HG_OK;
    if (solver->moved)
        HG_TRY(hg_fft3d_forward(solver->to_planes, f, solver->moved));
    for (int64_t member = 0; member < solver->to_planes->route.problem.batch; member++)
        HG_TRY(solve_member(solver, (size_t)member * solver->member_bytes,
                            solver->moved ? solver->moved : f, u, derivatives));
    for (int axis = 0; axis < 3; axis++)
        HG_TRY(return_from_planes(solver, derivatives[axis]));
    HG_TRY(return_from_planes(solver, u));
    pass_traffic_on(solver);
    return HG_OK;
}
