/* What lets one header serve the C compiler, nvcc and hipcc. */
#ifndef HG_CORE_PORTABLE_H
#define HG_CORE_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HG_BEGIN_C extern "C" {
#define HG_END_C }
#else
#define HG_BEGIN_C
#define HG_END_C
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define HG_GPU_COMPILER 1
#else
#define HG_GPU_COMPILER 0
#endif

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

/* HG_INLINE: for host and device code alike. HG_SITE: for the body of a kernel or OpenMP loop. */
#if HG_GPU_COMPILER
#define HG_INLINE static inline __host__ __device__
#define HG_SITE static __device__ __forceinline__ __attribute__((unused))
#define HG_UNROLL _Pragma("unroll")
#else
#define HG_INLINE static inline __attribute__((unused))
#define HG_SITE static inline __attribute__((always_inline, unused))
#ifdef HG_SANITIZED /* whose checks take many minutes to compile in unrolled loops */
#define HG_UNROLL
#else
#define HG_UNROLL _Pragma("GCC unroll 48")
#endif
#endif

#define HG_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define HG_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define HG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HG_CEIL_DIV(a, b) (((a) + (b)-1) / (b))

typedef enum { HG_HALF, HG_SINGLE, HG_DOUBLE } hg_precision;

/* Bytes of one real number. */
HG_INLINE size_t hg_real_bytes(hg_precision precision) {
    return (size_t)2 << precision;
}

/* Complex numbers as stored, with the layout of C's _Complex and of cuComplex. */
typedef struct {
    double re, im;
} hg_complex;

typedef struct {
    float re, im;
} hg_complex_float;

#endif
