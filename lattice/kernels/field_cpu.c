#include "lattice/kernels/field_site.h"

#include <string.h>

/* Short runs are summed in the field's precision, and the runs in double. */
enum { QUADS_PER_RUN = 24 };

static void sum_part(const hg_dots_args *a, int64_t first, int64_t end, int width,
                     hg_complex *partial) {
    memset(partial, 0, sizeof *partial * (size_t)(a->count + 1) * (size_t)width);
    for (int64_t run = first; run < end; run += QUADS_PER_RUN) {
        for (int column = 0; column < width; column += LANES) {
            cx sums[HG_MAX_TERMS] = {0};
            cx norm2 = cx_zero();
            for (int64_t quad = run; quad < HG_MIN(run + QUADS_PER_RUN, end); quad++)
                add_quad_to_dots(a, quad, column, width, sums, &norm2);
            for (int j = 0; j <= a->count; j++)
                store_plain_as(HG_DOUBLE, true, partial, j * width + column,
                               j < a->count ? sums[j] : norm2);
        }
    }
}

HG_LAUNCHER(HG_PASTE(hg_sum_dots, cpu, HG_BITS), hg_dots_args) {
    (void)context;
    const int64_t values = (int64_t)(args->count + 1) * width;
    const int parts = args->parts;
#pragma omp parallel for schedule(static)
    for (int part = 0; part < parts; part++)
        sum_part(args, items * part / parts, items * (part + 1) / parts, width,
                 args->partial + part * values);
    for (int64_t i = 0; i < values; i++) {
        hg_complex sum = {0, 0};
        for (int part = 0; part < parts; part++) {
            sum.re += args->partial[part * values + i].re;
            sum.im += args->partial[part * values + i].im;
        }
        args->result[i] = sum;
    }
    return HG_OK;
}
