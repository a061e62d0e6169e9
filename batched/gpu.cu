#include "batched/backends.h"
#include "batched/unblocked.h"

static __global__ void NAMED(factor)(bool invert, hg_batch a, int *info) {
    const int64_t m = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (m < a.count)
        info[m] = invert ? invert_one(a, m) : cholesky_one(a, m);
}

void NAMED(hg_batched_gpu)(hg_stream stream, bool invert, hg_batch a, int *info) {
    NAMED(factor)<<<(unsigned)HG_CEIL_DIV(a.count, 32), 32, 0, (cudaStream_t)stream>>>(invert, a,
                                                                                       info);
}
