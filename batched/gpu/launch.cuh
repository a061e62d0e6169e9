/* Starts the kernel of one method in one shape. */
#ifndef HG_BATCHED_GPU_LAUNCH_CUH
#define HG_BATCHED_GPU_LAUNCH_CUH

#include "batched/gpu/blocked_cholesky.cuh"
#include "batched/gpu/blocked_inverse.cuh"
#include "batched/gpu/blocked_lu.cuh"
#include "batched/gpu/cholesky.cuh"
#include "batched/gpu/inverse.cuh"
#include "batched/gpu/lu.cuh"

namespace batched {

template <class Method, class S>
__global__ void HG_LAUNCH_BOUNDS(S::MAX_BLOCK, S::RESIDENT_BLOCKS)
    in_registers(const hg_batched_job job, const Layout layout) {
    const Team<S> team(job.a.count);
    if (team.present > 0)
        Method::run(team, typename Method::Memory(team, job.a, layout), job);
}

/* Lets `kernel` have `bytes` of shared memory. If the GPU has too little, the result is
 * cudaErrorLaunchOutOfResources. */
template <class Kernel> cudaError_t allow_shared_memory(Kernel kernel, int bytes) {
    constexpr int always_allowed = 48 * 1024;
    if (bytes <= always_allowed)
        return cudaSuccess;
    int limit = 0;
    const cudaError_t error = hg_allow_all_shared_memory((const void *)kernel, &limit);
    return error == cudaSuccess && bytes > limit ? cudaErrorLaunchOutOfResources : error;
}

/* `teams` per block must be 1 for a shape that spans warps. */
template <template <class, class> class Method, class T, class S>
cudaError_t launch(const hg_batched_job &job, int teams, cudaStream_t stream) {
    const auto kernel = in_registers<Method<T, S>, S>;
    const Layout layout = Method<T, S>::Memory::plan(job.a.rows);
    const int bytes = teams * layout.team_bytes;
    const cudaError_t error = allow_shared_memory(kernel, bytes);
    if (error != cudaSuccess)
        return error;
    const auto blocks = (unsigned)HG_CEIL_DIV(job.a.count, teams * S::MATRICES);
    kernel<<<blocks, teams * S::TEAM, bytes, stream>>>(job, layout);
    return cudaGetLastError();
}

} // namespace batched

#endif
