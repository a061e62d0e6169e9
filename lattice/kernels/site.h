/* The vocabulary of site code, for the back end and the precision (HG_BITS) being compiled.
 *
 *   real    a number of the arithmetic's precision
 *   cx      one complex component of LANES adjacent columns: a SIMD register, or a GPU thread's own
 *   coef    one complex number that multiplies every column, such as an element of a link
 *   stored  one complex number in memory
 *
 * Fields move in quads of four components; lattice/fields/field.h describes the layout.
 * HG_KERNEL calls its body for every LANES-th column, HG_SCALAR_KERNEL for every column. */
#ifndef HG_LATTICE_KERNELS_SITE_H
#define HG_LATTICE_KERNELS_SITE_H

#include "lattice/kernels/launch.h"

#include <math.h>

#define HG_PASTE_EXPANDED(name, device, bits) name##_##device##_##bits
#define HG_PASTE(name, device, bits) HG_PASTE_EXPANDED(name, device, bits)

#if HG_GPU_COMPILER
#include "lattice/kernels/site_gpu.cuh"
#else
#include "lattice/kernels/site_cpu.h"
#endif

/* Where a field keeps `column` of `row`, which counts components across sites. */
HG_SITE int64_t element_at(int64_t row, int column, int width) {
    return (row / CHUNK * width + column) * CHUNK + row % CHUNK;
}

/* One number in one load. */
HG_SITE hg_complex load_number(const hg_complex *number) {
#if HG_GPU_COMPILER && HG_BITS == 64
    return load_doubles(number);
#else
    return *number;
#endif
}

/* The value that cx_scale and cx_axpy multiply by, when they are given `a`. */
HG_SITE real as_multiplier(real a) {
#if HG_GPU_COMPILER && HG_BITS == 16 && defined(HG_HALF_ARITHMETIC)
    return __half2float(__float2half_rn(a));
#else
    return a;
#endif
}

/* sum + u v, given iv = i v. Callers reuse iv across a matrix column. */
HG_SITE cx cx_mad(coef u, cx v, cx iv, cx sum) {
    return cx_mad_im(u, iv, cx_mad_re(u, v, sum));
}

/* sum + conj(u) v, given iv = i v. */
HG_SITE cx cx_mad_conj(coef u, cx v, cx iv, cx sum) {
    return cx_mad_im(u, cx_negate(iv), cx_mad_re(u, v, sum));
}

HG_SITE void quad_zero(cx quad[4]) {
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        quad[i] = cx_zero();
}

/* value = alpha x + beta (value + b); x and b may be NULL. */
HG_SITE void update_quad(real alpha, const void *x, real beta, const void *b, int64_t quad,
                         int width, int column, cx value[4]) {
    cx b_quad[4];
    cx x_quad[4];
    quad_zero(b_quad);
    quad_zero(x_quad);
    if (b)
        load_quad(b, quad, width, column, b_quad);
    if (x)
        load_quad(x, quad, width, column, x_quad);
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        value[i] = cx_axpy(alpha, x_quad[i], cx_scale(beta, cx_add(value[i], b_quad[i])));
}

#endif
