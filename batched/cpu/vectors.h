/* Arithmetic on one SIMD register's worth of scalars. The including file defines PARTS: 1 for real
 * scalars, 2 for complex ones. */
#ifndef HG_BATCHED_CPU_VECTORS_H
#define HG_BATCHED_CPU_VECTORS_H

#include "batched/job.h"

#include <math.h>

#ifdef __AVX__
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

typedef hg_batched_real real;

#if HG_BITS == 32
typedef int32_t real_bits;
#define EXPONENT_UNIT ((real_bits)1 << 23)
#define LARGEST_BITS INT32_MAX
#define SQUARE_ROOT sqrtf
#else
typedef int64_t real_bits;
#define EXPONENT_UNIT ((real_bits)1 << 52)
#define LARGEST_BITS INT64_MAX
#define SQUARE_ROOT sqrt
#endif

typedef real reals __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits integers __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(real), RE = 0, IM = PARTS - 1, IS_COMPLEX = PARTS == 2 };

typedef struct {
    reals part[PARTS];
} numbers;

HG_SITE reals broadcast(real x) {
    return x - (reals){0};
}

/* `mask` is the result of a comparison. */
HG_SITE integers where(integers mask, integers then, integers otherwise) {
    return (mask & then) | (~mask & otherwise);
}

/* A real scalar type drops `im`. */
HG_SITE numbers from_parts(reals re, reals im) {
    numbers x;
    x.part[IM] = im;
    x.part[RE] = re;
    return x;
}

HG_SITE numbers from_real(reals x) {
    return from_parts(x, broadcast(0));
}

HG_SITE numbers conjugate(numbers x) {
    return from_parts(x.part[RE], -x.part[IM]);
}

HG_SITE numbers negated(numbers x) {
    return from_parts(-x.part[RE], -x.part[IM]);
}

HG_SITE numbers scaled(numbers x, reals factor) {
    return from_parts(x.part[RE] * factor, x.part[IM] * factor);
}

HG_SITE numbers product(numbers x, numbers y) {
    if (!IS_COMPLEX)
        return scaled(x, y.part[RE]);
    return from_parts(x.part[RE] * y.part[RE] - x.part[IM] * y.part[IM],
                      x.part[RE] * y.part[IM] + x.part[IM] * y.part[RE]);
}

/* a - x y */
HG_SITE numbers minus_product(numbers a, numbers x, numbers y) {
    if (!IS_COMPLEX)
        return from_real(a.part[RE] - x.part[RE] * y.part[RE]);
    return from_parts(a.part[RE] - x.part[RE] * y.part[RE] + x.part[IM] * y.part[IM],
                      a.part[IM] - x.part[RE] * y.part[IM] - x.part[IM] * y.part[RE]);
}

/* The bits of |re| + |im|, which LAPACK compares to pick a pivot. NaN is the largest. */
HG_SITE integers magnitude_bits(numbers x) {
    const integers re = (integers)x.part[RE] & LARGEST_BITS;
    if (!IS_COMPLEX)
        return re;
    const integers im = (integers)x.part[IM] & LARGEST_BITS;
    return (integers)((reals)re + (reals)im) & LARGEST_BITS;
}

HG_SITE reals square_root(reals x) {
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = SQUARE_ROOT(x[lane]);
    return x;
}

/* Division by a pivot of any size, subnormal ones included. Dividing by zero gives zero. */
typedef struct {
    reals scale; /* a power of two that brings the pivot near 1 */
    numbers scaled_reciprocal;
} divisor;

HG_SITE divisor divisor_of(numbers pivot) {
    const real_bits infinity = LARGEST_BITS & -EXPONENT_UNIT;
    const integers highest = (integers){0} + (infinity - 2 * EXPONENT_UNIT);
    const integers size = magnitude_bits(pivot);
    const integers exponent = where(size > highest, highest, size & infinity);
    const reals scale = (reals)(infinity - EXPONENT_UNIT - exponent);
    const numbers x = scaled(pivot, scale);
    const reals denominator =
        IS_COMPLEX ? x.part[RE] * x.part[RE] + x.part[IM] * x.part[IM] : x.part[RE];
    const reals reciprocal = (reals)((integers)(1 / denominator) & (size != 0));
    return (divisor){scale, IS_COMPLEX ? scaled(conjugate(x), reciprocal) : from_real(reciprocal)};
}

HG_SITE numbers divided(numbers x, divisor by) {
    return product(scaled(x, by.scale), by.scaled_reciprocal);
}

#endif
