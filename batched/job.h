/* A checked call, and the back ends that run it; private to batched/ and its tuner. */
#ifndef HG_BATCHED_JOB_H
#define HG_BATCHED_JOB_H

#include "batched/batched.h"

HG_BEGIN_C

typedef enum {
    HG_BATCHED_LU,
    HG_BATCHED_CHOLESKY,
    HG_BATCHED_INVERSE,
    HG_BATCHED_LU_SOLVE,
    HG_BATCHED_CHOLESKY_SOLVE
} hg_batched_method;

typedef struct {
    hg_batched_method method;
    hg_batch a;
    hg_batch b; /* LU and Cholesky go on to solve if this has columns */
    int *pivots, *info;
} hg_batched_job;

HG_INLINE bool hg_batched_is_hermitian(hg_batched_method method) {
    return method == HG_BATCHED_CHOLESKY || method == HG_BATCHED_CHOLESKY_SOLVE;
}

HG_INLINE bool hg_batched_only_solves(hg_batched_method method) {
    return method == HG_BATCHED_LU_SOLVE || method == HG_BATCHED_CHOLESKY_SOLVE;
}

typedef hg_status hg_batched_backend(hg_context *context, const hg_batched_job *job);

/* One per device and scalar. A job has at least one matrix, and fewer than 2^31. */
hg_batched_backend hg_batched_cpu_real_32, hg_batched_cpu_real_64;
hg_batched_backend hg_batched_cpu_complex_32, hg_batched_cpu_complex_64;
hg_batched_backend hg_batched_gpu_real_32, hg_batched_gpu_real_64;
hg_batched_backend hg_batched_gpu_complex_32, hg_batched_gpu_complex_64;

#if defined(HG_BITS) && HG_BITS == 32
typedef float hg_batched_real;
#else
typedef double hg_batched_real;
#endif

/* `name` followed by the precision that this translation unit is compiled for. */
#define HG_BATCHED_NAME(name) HG_BATCHED_EXPAND(name, HG_BITS)
#define HG_BATCHED_EXPAND(name, bits) HG_BATCHED_JOIN(name, bits)
#define HG_BATCHED_JOIN(name, bits) name##_##bits

HG_END_C

#endif
