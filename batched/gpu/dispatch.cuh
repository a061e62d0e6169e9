/* Picks the kernel for a job from the table of shapes. */
#ifndef HG_BATCHED_GPU_DISPATCH_CUH
#define HG_BATCHED_GPU_DISPATCH_CUH

#include "batched/gpu/in_place.cuh"
#include "batched/gpu/launch.cuh"

namespace batched {

/* A shape, and the teams per block to run it with. The table was tuned on NVIDIA's warps. Where
 * warps are wider, a matrix that spans several gets more groups, so that it fills them. */
template <int Order, int P, int Q, int Registers, int Teams> struct Choice {
    static constexpr int GROUPS = P * Q > HG_WARP ? HG_CEIL_DIV(P *Q, HG_WARP) * HG_WARP / P : Q;
    using Chosen = Shape<Order, P, GROUPS, Registers>;
    static constexpr int TEAMS = Teams;
};

/* The same for a blocked method, which has only the classes in which it is the quicker. */
template <int Above, int Order, int Warps, int Registers, int Teams> struct Blocked {
    using Chosen = Shape<Order, HG_WARP, Warps, Registers>;
    static constexpr int ABOVE = Above, TEAMS = Teams;
};

/* By ascending order. */
template <class... Choices> struct Classes {};

template <template <class, class> class Method, class T> struct Tuned;

#include "batched/gpu/shapes.inc"

/* The result is cudaErrorLaunchOutOfResources if no class can take the job on this GPU. */
template <template <class, class> class Method, class T, class... Choices>
cudaError_t launch_smallest(Classes<Choices...>, const hg_batched_job &job, cudaStream_t stream) {
    cudaError_t error = cudaErrorLaunchOutOfResources;
    const auto takes = [&](auto choice) {
        using Chosen = typename decltype(choice)::Chosen;
        if (job.a.rows <= Chosen::N)
            error = launch<Method, T, Chosen>(job, choice.TEAMS, stream);
        return job.a.rows <= Chosen::N;
    };
    (void)(takes(Choices{}) || ...);
    return error;
}

/* The same, and also where the GPU lacks the tensor cores. */
template <template <class, class> class Method, class T, class... Choices>
cudaError_t launch_blocked(Classes<Choices...>, const hg_batched_job &job, const hg_device *device,
                           cudaStream_t stream) {
    cudaError_t error = cudaErrorLaunchOutOfResources;
    const auto takes = [&](auto choice) {
        using Chosen = typename decltype(choice)::Chosen;
        const bool fits = job.a.rows > choice.ABOVE && job.a.rows <= Chosen::N;
        if (fits && hg_uses_double_tensor_cores(
                        device, (const void *)in_registers<Method<T, Chosen>, Chosen>))
            error = launch<Method, T, Chosen>(job, choice.TEAMS, stream);
        return fits;
    };
    (void)(takes(Choices{}) || ...);
    return error;
}

template <class T>
cudaError_t launch_on_tensor_cores(const hg_batched_job &job, const hg_device *device,
                                   cudaStream_t stream) {
    if (job.a.leading * sizeof(T) > UINT32_MAX)
        return cudaErrorLaunchOutOfResources;
    if (job.method == HG_BATCHED_LU)
        return launch_blocked<BlockedLu, T>(Tuned<BlockedLu, T>{}, job, device, stream);
    if (job.method == HG_BATCHED_CHOLESKY)
        return launch_blocked<BlockedCholesky, T>(Tuned<BlockedCholesky, T>{}, job, device, stream);
    if (job.method == HG_BATCHED_INVERSE)
        return launch_blocked<BlockedInverse, T>(Tuned<BlockedInverse, T>{}, job, device, stream);
    return cudaErrorLaunchOutOfResources;
}

template <class T> cudaError_t launch_tuned(const hg_batched_job &job, cudaStream_t stream) {
    switch (job.method) {
    case HG_BATCHED_LU:
        return launch_smallest<Lu, T>(Tuned<Lu, T>{}, job, stream);
    case HG_BATCHED_CHOLESKY:
        return launch_smallest<Cholesky, T>(Tuned<Cholesky, T>{}, job, stream);
    case HG_BATCHED_INVERSE:
        return launch_smallest<Inverse, T>(Tuned<Inverse, T>{}, job, stream);
    case HG_BATCHED_LU_SOLVE:
        return launch_smallest<LuSolve, T>(Tuned<LuSolve, T>{}, job, stream);
    case HG_BATCHED_CHOLESKY_SOLVE:
        return launch_smallest<CholeskySolve, T>(Tuned<CholeskySolve, T>{}, job, stream);
    }
    return cudaErrorInvalidValue;
}

template <class T> hg_status run_on_gpu(hg_context *context, const hg_batched_job &job) {
    const auto stream = hg_launch_stream(context);
    cudaError_t error = launch_on_tensor_cores<T>(job, &context->device, stream);
    /* The blocked LU keeps no U to solve with. */
    if (error == cudaSuccess && job.method == HG_BATCHED_LU && job.b.columns > 0)
        return run_on_gpu<T>(context, {HG_BATCHED_LU_SOLVE, job.a, job.b, job.pivots, nullptr});
    if (error == cudaErrorLaunchOutOfResources)
        error = launch_tuned<T>(job, stream);
    if (error == cudaErrorLaunchOutOfResources)
        error = launch_in_place<T>(job, stream);
    if (error != cudaSuccess)
        return hg_fail(context, HG_SYSTEM, "GPU failure in a batched kernel for order %d: %s",
                       job.a.rows, cudaGetErrorString(error));
    return HG_OK;
}

} // namespace batched

#endif
