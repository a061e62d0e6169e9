#include "batched/gpu/dispatch.cuh"

hg_status HG_BATCHED_NAME(hg_batched_gpu_real)(hg_context *context, const hg_batched_job *job) {
    return batched::run_on_gpu<hg_batched_real>(context, *job);
}
