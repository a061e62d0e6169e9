/* The line kernel at every length that it takes, against the sum that defines it, and as a part of
 * cosine and sine transforms. */
#include "fft3d/fft3d.h"
#include "fft3d/lines.h"
#include "tests/fft3d/lengths.h"
#include "tests/support/harness.h"

#include <complex.h>
#include <math.h>

/* A GPU's last block is then not full. */
enum { LINES = 19 };

static double real_at(const void *data, hg_precision precision, int64_t index) {
    return precision == HG_DOUBLE ? ((const double *)data)[index] : ((const float *)data)[index];
}

static double complex number_at(const void *data, hg_precision precision, int64_t index) {
    return CMPLX(real_at(data, precision, 2 * index), real_at(data, precision, 2 * index + 1));
}

static char *make_points(hg_pool *pool, hg_precision precision, size_t bytes) {
    char *points = NULL;
    assert_ok(pool->context, HG_ALLOCATE(pool, HG_HOST, points, bytes));
    for (size_t i = 0; i < bytes / hg_real_bytes(precision); i++) {
        const double value = sin((double)(i * i % 1009));
        if (precision == HG_DOUBLE)
            ((double *)points)[i] = value;
        else
            ((float *)points)[i] = (float)value;
    }
    return points;
}

static double worse(double worst, double error) {
    return error <= worst ? worst : isnan(error) ? INFINITY : error;
}

static double complex mode_of(const hg_line_pass *pass, const double complex *roots,
                              const void *input, int64_t line, int64_t mode) {
    const int64_t points = (int64_t)pass->length << pass->is_real;
    double complex sum = 0;
    for (int64_t j = 0; j < points; j++)
        sum += roots[j * mode % points] *
               (pass->is_real ? real_at(input, pass->precision, line * points + j)
                              : number_at(input, pass->precision, line * points + j));
    return pass->scale * sum;
}

/* The modes go to three arrays that follow each other in memory, the highest first. */
static void assert_transforms(hg_context *context, int points, bool is_real, hg_line_pass pass) {
    enum { PIECES = 3 };
    static const hg_order ORDER = {{0, 1, 2, 3}};
    hg_pool pool = {.context = context};
    const int real_bytes = (int)hg_real_bytes(pass.precision);
    const hg_block block = {.extents = {1, 1, LINES, points}};
    const hg_array from = hg_array_of(&block, ORDER, points, real_bytes * (2 - is_real));
    hg_block pieces[PIECES];
    hg_copy_job jobs[PIECES];
    size_t bytes = 0;
    for (int i = 0; i < PIECES; i++) {
        pieces[i] = (hg_block){.extents = {1, 1, LINES, is_real ? points / 2 + 1 : points}};
        hg_block_split(&pieces[i], 3, PIECES - 1 - i, PIECES);
        const hg_array to = hg_array_of(&pieces[i], ORDER, pieces[i].extents[3], 2 * real_bytes);
        jobs[i] = hg_copy_job_between(&to, &to, &pieces[i]);
        jobs[i].to_offset = bytes;
        bytes += hg_array_bytes(&to);
    }
    const char *input = make_points(&pool, pass.precision, hg_array_bytes(&from));
    char *output = NULL;
    char *data = NULL;
    char *modes = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, output, bytes));
    assert_ok(context, HG_ALLOCATE(&pool, HG_DEVICE, modes, bytes));
    assert_ok(context, hg_pool_upload(&pool, input, hg_array_bytes(&from), (void *)&data));
    assert_ok(context, hg_line_pass_load(&pool, &from, &block, pieces, jobs, PIECES, &pass));
    assert_ok(context, hg_line_pass_run(context, &pass, data, modes, context->device.stream));
    assert_ok(context, hg_copy_and_wait(context, output, modes, bytes));

    double complex roots[2 * HG_LONGEST_LINE];
    for (int k = 0; k < points; k++)
        roots[k] = cexp(CMPLX(0, (pass.backward ? 2 : -2) * M_PI * k / points));
    double worst = 0;
    for (int i = 0; i < PIECES; i++) {
        for (int64_t k = 0; k < pieces[i].extents[3]; k++) {
            const int64_t line = k % LINES;
            const double complex found = number_at(output + jobs[i].to_offset, pass.precision,
                                                   line * pieces[i].extents[3] + k);
            worst = worse(
                worst, cabs(found - mode_of(&pass, roots, input, line, pieces[i].origin[3] + k)));
        }
    }
    assert_at_most(worst / sqrt(points), pass.precision == HG_DOUBLE ? 1e-13 : 1e-5);
    hg_pool_release(&pool);
}

static void every_length_with_factors_up_to_seven(void **state) {
    hg_context *context = ((const hg_comm *)*state)->context;
    int tried = 0;
    for (int length = HG_SHORTEST_LINE; length <= HG_LONGEST_LINE; length++) {
        for (int is_real = 0; is_real < 2; is_real++) {
            const int points = length << is_real;
            const hg_block block = {.extents = {1, 1, LINES, points}};
            assert_int_equal(hg_lines_suit(&block, is_real), has_only_small_factors(length));
            if (!has_only_small_factors(length))
                continue;
            const bool backward = !is_real && tried++ % 2;
            assert_transforms(
                context, points, is_real,
                (hg_line_pass){.precision = HG_DOUBLE, .backward = backward, .scale = 0.5});
            assert_transforms(context, points, is_real,
                              (hg_line_pass){.precision = HG_SINGLE,
                                             .backward = !is_real && !backward,
                                             .scale = 1});
        }
    }
    assert_false(hg_lines_suit(&(hg_block){.extents = {1, 1, LINES, 129}}, true));
}

/* On the host; `*reals` is how many this rank has. */
static char *spectrum_of(hg_pool *pool, const hg_comm *comm, const hg_fft3d_problem *problem,
                         const hg_fft3d_choices *choices, int64_t *reals) {
    hg_context *context = comm->context;
    hg_fft3d *plan = NULL;
    assert_ok(context, hg_fft3d_create(comm, problem, choices, &plan));
    const size_t bytes = hg_fft3d_buffer_bytes(plan);
    char *host = make_points(pool, problem->precision, bytes);
    char *field = NULL;
    char *spectrum = NULL;
    assert_ok(context, hg_pool_upload(pool, host, bytes, (void *)&field));
    assert_ok(context, HG_ALLOCATE(pool, HG_DEVICE, spectrum, bytes));
    assert_ok(context, hg_fft3d_forward(plan, field, spectrum));
    assert_ok(context, hg_copy_and_wait(context, host, spectrum, bytes));
    const hg_box box = hg_fft3d_spectrum_view(plan).box;
    *reals = problem->batch * box.extents[0] * box.extents[1] * box.extents[2] *
             (hg_fft3d_has_real_spectrum(problem) ? 1 : 2);
    hg_fft3d_destroy(plan);
    return host;
}

/* With separate packing the library does the transforms; tests/cli/test_walls.py holds that route
 * against scipy. */
static void folding_while_reading_changes_no_result(void **state) {
    const hg_comm *world = *state;
    enum { KINDS = 3 };
    for (int i = 0; i < KINDS * KINDS * KINDS; i += 2) {
        hg_pool pool = {.context = world->context};
        const hg_fft3d_problem problem = {.shape = {i % 8 ? 1 + i % 5 : 64, 75, i % 4 ? 70 : 64},
                                          .batch = 1 + i % 3 / 2,
                                          .precision = i % 5 ? HG_DOUBLE : HG_SINGLE,
                                          .is_real = true,
                                          .kinds = {(hg_fft3d_kind)(i % KINDS),
                                                    (hg_fft3d_kind)(i / KINDS % KINDS),
                                                    (hg_fft3d_kind)(i / KINDS / KINDS)}};
        hg_fft3d_choices choices = {.pencil_rows = i % 6 ? world->size : 1,
                                    .chunks = 1 + i % 3,
                                    .packing = HG_FFT_FUSED_PACKING};
        int64_t reals = 0;
        const char *fused = spectrum_of(&pool, world, &problem, &choices, &reals);
        choices.packing = HG_FFT_SEPARATE_PACKING;
        const char *separate = spectrum_of(&pool, world, &problem, &choices, &reals);
        double worst = 0;
        double largest = 0;
        for (int64_t k = 0; k < reals; k++) {
            const double expected = real_at(separate, problem.precision, k);
            worst = worse(worst, fabs(real_at(fused, problem.precision, k) - expected));
            largest = fmax(largest, fabs(expected));
        }
        assert_ok(world->context, hg_allreduce(world, &largest, 1, MPI_DOUBLE, MPI_MAX));
        assert_true(largest > 0);
        assert_at_most(worst / largest, problem.precision == HG_DOUBLE ? 1e-14 : 1e-5);
        hg_pool_release(&pool);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_with_factors_up_to_seven),
                                       cmocka_unit_test(folding_while_reading_changes_no_result)};
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
