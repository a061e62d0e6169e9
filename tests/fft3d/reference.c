#include "tests/fft3d/reference.h"

#include "core/device/device.h"
#include "core/device/pool.h"
#include "core/random.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <string.h>

/* A whole batch, on the host. Of a real field's spectrum, the checks read the first half. */
typedef struct {
    const hg_fft3d_problem *problem;
    int64_t count;
    double complex *field, *by_dft, *by_fftw;
} reference;

static void dft_along(const reference *r, double complex *line, int64_t length, int64_t stride) {
    double complex *roots = line + length;
    for (int64_t k = 0; k < length; k++)
        roots[k] = cexp(-2 * M_PI * I * (double)k / (double)length);
    for (int64_t i = 0; i < r->count / length; i++) {
        double complex *values = r->by_dft + i / stride * stride * length + i % stride;
        for (int64_t k = 0; k < length; k++) {
            line[k] = 0;
            for (int64_t x = 0; x < length; x++)
                line[k] += roots[k * x % length] * values[x * stride];
        }
        for (int64_t k = 0; k < length; k++)
            values[k * stride] = line[k];
    }
}

static reference make_reference(hg_pool *pool, const hg_fft3d_problem *problem) {
    const int64_t *n = problem->shape;
    const int64_t points = n[0] * n[1] * n[2];
    reference r = {.problem = problem, .count = problem->batch * points};
    assert_ok(pool->context, HG_ALLOCATE(pool, HG_HOST, r.field, 5 * r.count));
    r.by_dft = r.field + r.count;
    r.by_fftw = r.by_dft + r.count;
    for (int64_t i = 0; i < r.count; i++) {
        hg_random stream = hg_random_stream((uint64_t)points, HG_RANDOM_TESTS, (uint64_t)i, 0);
        double u[4];
        hg_random_uniform(&stream, u);
        r.by_dft[i] = r.field[i] = CMPLX(u[0] - 0.5, problem->is_real ? 0 : u[1] - 0.5);
    }
    for (int64_t axis = 2, stride = 1; axis >= 0; stride *= n[axis--])
        dft_along(&r, r.by_fftw + r.count, n[axis], stride);
    fftw_plan plan = fftw_plan_many_dft(
        3, (int[]){(int)n[0], (int)n[1], (int)n[2]}, (int)problem->batch, r.field, NULL, 1,
        (int)points, r.by_fftw, NULL, 1, (int)points, FFTW_FORWARD, FFTW_ESTIMATE);
    assert_non_null(plan);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return r;
}

static int64_t count_in(const reference *r, const hg_fft3d_view *view) {
    return r->problem->batch * view->box.extents[0] * view->box.extents[1] * view->box.extents[2];
}

/* Where the `i`-th number of a view lies: in the rank's array, and in the reference. */
static int64_t locate(const reference *r, const hg_fft3d_view *view, int64_t i, int64_t *global) {
    int64_t local = 0;
    int64_t stride = 1;
    *global = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t at = i % view->box.extents[axis];
        local += at * view->strides[axis];
        *global += (view->box.origin[axis] + at) * stride;
        stride *= r->problem->shape[axis];
        i /= view->box.extents[axis];
    }
    *global += i * stride;
    return local + i * view->batch_stride;
}

static void fill(const reference *r, const hg_fft3d_view *view, void *host) {
    const int reals = r->problem->is_real ? 1 : 2;
    for (int64_t i = 0; i < count_in(r, view) * reals; i++) {
        int64_t global = 0;
        const int64_t at = locate(r, view, i / reals, &global) * reals + i % reals;
        const double value = i % reals ? cimag(r->field[global]) : creal(r->field[global]);
        if (r->problem->precision == HG_DOUBLE)
            ((double *)host)[at] = value;
        else
            ((float *)host)[at] = (float)value;
    }
}

/* Relative, in the 2-norm over all ranks. */
static double error_of(const hg_comm *comm, const reference *r, const hg_fft3d_view *view,
                       const void *host, const double complex *expected) {
    const bool is_field = expected == r->field;
    const int reals = r->problem->is_real && is_field ? 1 : 2;
    double sums[3] = {0, 0, (double)count_in(r, view)};
    for (int64_t i = 0; i < count_in(r, view) * reals; i++) {
        int64_t global = 0;
        const int64_t at = locate(r, view, i / reals, &global) * reals + i % reals;
        const double wanted = i % reals ? cimag(expected[global]) : creal(expected[global]);
        const double found = r->problem->precision == HG_DOUBLE ? ((const double *)host)[at]
                                                                : ((const float *)host)[at];
        sums[0] += (found - wanted) * (found - wanted);
        sums[1] += wanted * wanted;
    }
    assert_ok(comm->context, hg_sum(comm, sums, 3));
    const int64_t row = r->problem->shape[2];
    const bool is_half = r->problem->is_real && !is_field;
    assert_int_equal((int64_t)sums[2], r->count / row * (is_half ? row / 2 + 1 : row));
    return sqrt(sums[0] / sums[1]);
}

static void assert_unchanged(hg_context *context, const void *device, const char *before,
                             char *scratch, size_t bytes) {
    assert_ok(context, hg_copy_and_wait(context, scratch, device, bytes));
    assert_memory_equal(scratch, before, bytes);
}

hg_fft3d_choices hg_assert_transforms(const hg_comm *comm, hg_fft3d_problem problem,
                                      const hg_fft3d_choices *choices, bool in_place) {
    hg_context *context = comm->context;
    hg_pool pool = {.context = context};
    const reference r = make_reference(&pool, &problem);
    const double tolerance = problem.precision == HG_DOUBLE ? 1e-14 : 3e-6;
    problem.directions = HG_FFT_BOTH_WAYS;
    hg_fft3d *plan = NULL;
    assert_ok(context, hg_fft3d_create(comm, &problem, choices, &plan));
    const hg_fft3d_view field = hg_fft3d_field_view(plan);
    const hg_fft3d_view spectrum = hg_fft3d_spectrum_view(plan);
    if (problem.box && count_in(&r, &field) > 0)
        assert_memory_equal(&field.box, problem.box, sizeof(hg_box));
    if (problem.spectrum_box && count_in(&r, &spectrum) > 0) {
        const int64_t *n = problem.spectrum_box->extents;
        assert_memory_equal(&spectrum.box, problem.spectrum_box, sizeof(hg_box));
        assert_true(spectrum.strides[1] == n[2] &&
                    (problem.batch == 1 || spectrum.batch_stride == n[0] * n[1] * n[2]));
    }

    const size_t bytes = hg_fft3d_buffer_bytes(plan);
    char *host = NULL;
    char *scratch = NULL;
    char *first = NULL;
    char *second = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, host, bytes));
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, scratch, bytes));
    memset(host, 0xff, bytes); /* NaN */
    assert_ok(context, hg_pool_upload(&pool, host, bytes, (void *)&second));
    fill(&r, &field, host);
    assert_ok(context, hg_pool_upload(&pool, host, bytes, (void *)&first));
    if (in_place)
        second = first;

    assert_ok(context, hg_fft3d_forward(plan, first, second));
    if (!in_place)
        assert_unchanged(context, first, host, scratch, bytes);
    assert_ok(context, hg_copy_and_wait(context, host, second, bytes));
    assert_at_most(error_of(comm, &r, &spectrum, host, r.by_dft), tolerance);
    assert_at_most(error_of(comm, &r, &spectrum, host, r.by_fftw), tolerance);

    if (!in_place)
        assert_ok(context, hg_zero(context, first, bytes));
    assert_ok(context, hg_fft3d_backward(plan, second, first));
    if (!in_place)
        assert_unchanged(context, second, host, scratch, bytes);
    /* Back to back, where a message could overtake the last use of a buffer. */
    assert_ok(context, hg_fft3d_forward(plan, first, second));
    assert_ok(context, hg_fft3d_backward(plan, second, first));
    assert_ok(context, hg_copy_and_wait(context, host, first, bytes));
    assert_at_most(error_of(comm, &r, &field, host, r.field), tolerance);

    const hg_fft3d_choices chosen = hg_fft3d_chosen(plan);
    hg_fft3d_destroy(plan);
    hg_pool_release(&pool);
    return chosen;
}

static int draw(hg_random *stream, int count) {
    uint32_t bits[4];
    hg_random_bits(stream, bits);
    return (int)(bits[0] % (uint32_t)count);
}

/* Cuts the grid in two at random, again and again. All ranks draw the same numbers. */
static hg_box random_box(hg_random stream, const hg_comm *comm, const int64_t shape[3]) {
    hg_box box = {{0, 0, 0}, {shape[0], shape[1], shape[2]}};
    const int axes = 1 + draw(&stream, 3);
    for (int ranks = comm->size, rank = comm->rank; ranks > 1;) {
        const int axis = draw(&stream, axes);
        const int64_t cut = draw(&stream, (int)box.extents[axis] + 1);
        const bool upper = rank >= ranks / 2;
        box.origin[axis] += upper ? cut : 0;
        box.extents[axis] = upper ? box.extents[axis] - cut : cut;
        rank -= upper ? ranks / 2 : 0;
        ranks = upper ? ranks - ranks / 2 : ranks / 2;
    }
    return box;
}

static void check_random_case(const hg_comm *comm, const hg_transport_options *transport,
                              int index) {
    static const int lengths[] = {1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17};
    const uint64_t seed = 1000 * (uint64_t)transport->kind + (uint64_t)index;
    hg_random stream = hg_random_stream(seed, HG_RANDOM_TESTS, (uint64_t)comm->size, 0);
    hg_fft3d_problem problem = {.batch = 1 + draw(&stream, 2) * draw(&stream, 5)};
    problem.precision = draw(&stream, 3) ? HG_DOUBLE : HG_SINGLE;
    problem.is_real = draw(&stream, 2);
    for (int axis = 0; axis < 3; axis++)
        problem.shape[axis] = lengths[draw(&stream, HG_COUNT_OF(lengths))];
    const int64_t *n = problem.shape;
    const int64_t half[3] = {n[0], n[1], problem.is_real ? n[2] / 2 + 1 : n[2]};
    const hg_box box = random_box(hg_random_stream(seed, HG_RANDOM_TESTS, 0, 1), comm, n);
    const hg_box spectrum = random_box(hg_random_stream(seed, HG_RANDOM_TESTS, 0, 2), comm, half);
    problem.box = draw(&stream, 2) ? &box : NULL;
    problem.spectrum_box = draw(&stream, 3) ? NULL : &spectrum;

    hg_fft3d_choices choices = {.layout = (hg_fft3d_layout)draw(&stream, 3),
                                .transport = *transport};
    choices.chunks = draw(&stream, 8);
    choices.peer_order = (hg_fft3d_peer_order)draw(&stream, 4);
    const int rows = 1 + draw(&stream, comm->size);
    choices.pencil_rows = comm->size % rows == 0 ? rows : 0;
    hg_assert_transforms(comm, problem, &choices, !problem.is_real && draw(&stream, 2));
}

void hg_sweep_transforms(const hg_comm *world, const hg_transport_options *transport, int cases) {
    /* The ranks that are left over form a second group, which runs at the same time. */
    for (int ranks = world->size; 2 * ranks >= world->size; ranks--) {
        hg_comm comm;
        assert_ok(world->context, hg_comm_split(world, world->rank < ranks, &comm));
        for (int index = 0; index < cases; index++)
            check_random_case(&comm, transport, index);
        hg_comm_destroy(&comm);
    }
}

void hg_assert_long_rows(const hg_comm *world, const hg_transport_options *transport) {
    static const int64_t shapes[][3] = {{5, 64, 70}, {3, 7, 96}, {6, 72, 64}};
    hg_comm four; /* and the rest */
    assert_ok(world->context, hg_comm_split(world, world->rank < 4, &four));
    const int rows[] = {four.size % 2 ? 1 : 2, four.size, 1};
    for (int i = 0; i < 4 * HG_COUNT_OF(shapes); i++) {
        hg_fft3d_problem problem = {.batch = 1 + i % 5 / 4,
                                    .precision = i % 5 == 2 ? HG_SINGLE : HG_DOUBLE,
                                    .is_real = i % 2};
        memcpy(problem.shape, shapes[i / 4], sizeof problem.shape);
        const hg_box box =
            random_box(hg_random_stream((uint64_t)i, HG_RANDOM_TESTS, 0, 1), &four, problem.shape);
        problem.box = i >= 10 ? &box : NULL;
        const hg_fft3d_choices choices = {.pencil_rows = rows[i / 2 % 2 * (1 + i / 4 % 2)],
                                          .chunks = 1 + i % 3,
                                          .transport = *transport,
                                          .packing = HG_FFT_FUSED_PACKING};
        hg_assert_transforms(&four, problem, &choices, i % 4 == 0);
    }
    hg_comm_destroy(&four);
}
