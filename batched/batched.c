#include "batched/backends.h"
#include "core/device.h"

static hg_status run(hg_context *context, bool invert, hg_batch a, int *info) {
    if (a.rows != a.columns || a.rows < 1 || a.rows > HG_BATCHED_MAX_ORDER)
        return hg_fail(context, HG_BAD_INPUT,
                       "the matrices are %d x %d, but must be square, of order 1 to %d", a.rows,
                       a.columns, HG_BATCHED_MAX_ORDER);
    if (a.count == 0)
        return HG_OK;
    const bool single = a.scalar == HG_REAL_SINGLE || a.scalar == HG_COMPLEX_SINGLE;
    HG_DISPATCH(
        context, (single ? hg_batched_cpu_32 : hg_batched_cpu_64)(invert, a, info),
        (single ? hg_batched_gpu_32 : hg_batched_gpu_64)(context->device.stream, invert, a, info));
    return hg_check_launch(context, "a batched factorization");
}

hg_status hg_batched_cholesky(hg_context *context, hg_batch a, int *info) {
    return run(context, false, a, info);
}

hg_status hg_batched_invert(hg_context *context, hg_batch a, int *info) {
    return run(context, true, a, info);
}
