/* The CPU's half of lattice/kernels/site.h: 256-bit vectors across columns, and OpenMP loops. */
#ifndef HG_LATTICE_KERNELS_SITE_CPU_H
#define HG_LATTICE_KERNELS_SITE_CPU_H

#if HG_BITS == 64
typedef double real;
typedef hg_complex stored;
enum { LANES = 2 };
#define EACH_LANE(pair) pair(0), pair(1)
#else
typedef float real;
typedef hg_complex_float stored;
enum { LANES = 4 };
#define EACH_LANE(pair) pair(0), pair(1), pair(2), pair(3)
#endif

enum { CHUNK = 1 };
typedef stored coef;
typedef real cx __attribute__((vector_size(32), aligned(4), may_alias));
typedef float lanes_of_float __attribute__((vector_size(8 * LANES), aligned(4), may_alias));
typedef double lanes_of_double __attribute__((vector_size(16 * LANES), aligned(4), may_alias));

#define TURN(lane) -1, 1
#define SWAPPED(lane) v[2 * (lane) + 1], v[2 * (lane)]
#define REAL_TWICE(lane) v[2 * (lane)], v[2 * (lane)]
#define IMAGINARY_TWICE(lane) v[2 * (lane) + 1], v[2 * (lane) + 1]

HG_SITE cx cx_zero(void) {
    return (cx){0};
}
HG_SITE cx cx_add(cx a, cx b) {
    return a + b;
}
HG_SITE cx cx_negate(cx v) {
    return -v;
}
HG_SITE cx cx_scale(real a, cx v) {
    return a * v;
}
HG_SITE cx cx_axpy(real a, cx v, cx sum) {
    return sum + a * v;
}
/* sum + a i v */
HG_SITE cx cx_axpy_i(real a, cx v, cx sum) {
    return sum + a * (cx){EACH_LANE(TURN)} * (cx){EACH_LANE(SWAPPED)};
}
HG_SITE cx cx_times_i(cx v) {
    return (cx){EACH_LANE(TURN)} * (cx){EACH_LANE(SWAPPED)};
}
HG_SITE cx cx_mad_re(coef u, cx v, cx sum) {
    return sum + u.re * v;
}
HG_SITE cx cx_mad_im(coef u, cx v, cx sum) {
    return sum + u.im * v;
}
/* sum + Re(v) w and sum + Im(v) w, column by column. */
HG_SITE cx cx_mad_lanes_re(cx v, cx w, cx sum) {
    return sum + (cx){EACH_LANE(REAL_TWICE)} * w;
}
HG_SITE cx cx_mad_lanes_im(cx v, cx w, cx sum) {
    return sum + (cx){EACH_LANE(IMAGINARY_TWICE)} * w;
}

HG_SITE stored to_stored(real re, real im) {
    return (stored){re, im};
}

/* "Plain" arrays keep columns adjacent on both back ends. */
HG_SITE cx load_plain(const void *data, int64_t index) {
    return *(const cx *)((const stored *)data + index);
}
HG_SITE void store_plain(void *data, int64_t index, cx value) {
    *(cx *)((stored *)data + index) = value;
}
HG_SITE cx load_doubles(const hg_complex *values) {
    return __builtin_convertvector(*(const lanes_of_double *)values, cx);
}
HG_SITE void store_plain_as(hg_precision precision, bool add, void *data, int64_t index, cx value) {
    if (precision == HG_DOUBLE) {
        lanes_of_double *to = (lanes_of_double *)((hg_complex *)data + index);
        lanes_of_double converted = __builtin_convertvector(value, lanes_of_double);
        if (add)
            converted += *to;
        *to = converted;
    } else {
        lanes_of_float *to = (lanes_of_float *)((hg_complex_float *)data + index);
        lanes_of_float converted = __builtin_convertvector(value, lanes_of_float);
        if (add)
            converted += *to;
        *to = converted;
    }
}

HG_SITE void load_quad(const void *data, int64_t quad, int width, int column, cx out[4]) {
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = load_plain(data, (4 * quad + i) * width + column);
}
HG_SITE void store_quad(void *data, int64_t quad, int width, int column, const cx in[4]) {
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        store_plain(data, (4 * quad + i) * width + column, in[i]);
}
HG_SITE void store_quad_as(hg_precision precision, bool add, void *data, int64_t quad, int width,
                           int column, const cx in[4]) {
    HG_UNROLL
    for (int i = 0; i < 4; i++)
        store_plain_as(precision, add, data, (4 * quad + i) * width + column, in[i]);
}

/* Component `i` of a quad of one column, as a coefficient. A matrix is a field of width 1. */
HG_SITE coef load_coef(const void *data, int64_t quad, int i, int width, int column) {
    return ((const stored *)data)[(4 * quad + i) * width + column];
}

#define HG_LOOP(name, type, body, step)                                                            \
    HG_LAUNCHER(HG_PASTE(name, cpu, HG_BITS), type) {                                              \
        (void)context;                                                                             \
        _Pragma("omp parallel if (items > 1)") {                                                   \
            /* A private copy cannot alias the fields, so it stays in registers. */                \
            const type own = *args;                                                                \
            _Pragma("omp for schedule(static)") for (int64_t item = 0; item < items; item++) {     \
                for (int column = 0; column < width; column += (step))                             \
                    body(&own, item, column, width);                                               \
            }                                                                                      \
        }                                                                                          \
        return HG_OK;                                                                              \
    }

#define HG_KERNEL(name, type, body) HG_LOOP(name, type, body, LANES)
#define HG_SCALAR_KERNEL(name, type, body) HG_LOOP(name, type, body, 1)
#define HG_SHAPED_KERNEL(name, type, body, threads, blocks) HG_KERNEL(name, type, body)
#define HG_SHAPED_SCALAR_KERNEL(name, type, body, threads, blocks)                                 \
    HG_SCALAR_KERNEL(name, type, body)

#endif
