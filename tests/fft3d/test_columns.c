/* The column kernels alone, at every length that they take, against the sum that defines them. */
#include "fft3d/columns.h"
#include "tests/fft3d/lengths.h"
#include "tests/support/harness.h"

#include <complex.h>
#include <math.h>

/* A GPU's tiles then start within rows, and the last is not full. */
enum { ROWS = 3, ROW = 7, COLUMNS = ROWS * ROW };

static double complex point_at(int64_t index) {
    return CMPLX(sin((double)(index * index % 1009)), cos((double)(3 * index)));
}

static double complex stored_at(const void *data, hg_precision precision, int64_t index) {
    return precision == HG_DOUBLE ? ((const double complex *)data)[index]
                                  : ((const float complex *)data)[index];
}

/* Each column is checked at some of its modes, and each mode in some column. */
static double relative_error(const hg_column_pass *pass, const void *input, const void *output) {
    const int64_t length = pass->length;
    double complex roots[HG_LONGEST_COLUMN];
    for (int k = 0; k < length; k++)
        roots[k] = cexp(CMPLX(0, (pass->backward ? 2 : -2) * M_PI * k / (double)length));
    double worst = 0;
    for (int64_t mode = 0; mode < length; mode++) {
        const int64_t column = mode % COLUMNS;
        double complex sum = 0;
        for (int64_t j = 0; j < length; j++)
            sum +=
                stored_at(input, pass->precision, j * COLUMNS + column) * roots[j * mode % length];
        const double error =
            cabs(stored_at(output, pass->precision, mode * COLUMNS + column) / pass->scale - sum);
        worst = error <= worst ? worst : isnan(error) ? INFINITY : error;
    }
    return worst / sqrt((double)length);
}

static void assert_transforms_in_place(hg_context *context, const hg_block *block,
                                       hg_column_pass pass) {
    hg_pool pool = {.context = context};
    const hg_array array =
        hg_array_of(block, (hg_order){{0, 1, 2, 3}}, ROW, 2 * (int)hg_real_bytes(pass.precision));
    const hg_copy_job job = hg_copy_job_between(&array, &array, block);
    const size_t bytes = hg_array_bytes(&array);
    char *input = NULL;
    char *output = NULL;
    char *data = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, input, bytes));
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, output, bytes));
    for (int64_t i = 0; i < array.span; i++) {
        if (pass.precision == HG_DOUBLE)
            ((double complex *)input)[i] = point_at(i);
        else
            ((float complex *)input)[i] = (float complex)point_at(i);
    }
    assert_ok(context, hg_pool_upload(&pool, input, bytes, (void *)&data));
    assert_ok(context, hg_column_pass_load(&pool, &array, block, 1, block, &job, 1, &pass));
    assert_ok(context, hg_column_pass_run(context, &pass, data, data, context->device.stream));
    assert_ok(context, hg_copy_and_wait(context, output, data, bytes));
    assert_at_most(relative_error(&pass, input, output),
                   pass.precision == HG_DOUBLE ? 1e-13 : 1e-5);
    hg_pool_release(&pool);
}

static void every_length_with_factors_up_to_seven(void **state) {
    hg_context *context = ((const hg_comm *)*state)->context;
    int tried = 0;
    for (int length = HG_SHORTEST_COLUMN; length <= HG_LONGEST_COLUMN; length++) {
        const hg_block block = {.extents = {1, length, ROWS, ROW}};
        assert_int_equal(hg_columns_suit(&block, 1), has_only_small_factors(length));
        if (!has_only_small_factors(length))
            continue;
        const bool backward = tried++ % 2;
        assert_transforms_in_place(
            context, &block,
            (hg_column_pass){.precision = HG_DOUBLE, .backward = backward, .scale = 0.5});
        assert_transforms_in_place(
            context, &block,
            (hg_column_pass){.precision = HG_SINGLE, .backward = !backward, .scale = 1});
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_with_factors_up_to_seven)};
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
