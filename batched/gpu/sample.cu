/* A few kernels that between them take every method, scalar and way of sharing a matrix. They are
 * in no program: cmake/KernelChecks.cmake compiles them for other GPUs, in place of all shapes. */
#include "batched/gpu/dispatch.cuh"

namespace batched {

using WithinWarp = Shape<4, 2, 1, 64>;
using AcrossWarps = Shape<8, 16, 8, 128>;
using OneWarp = Shape<24, HG_WARP, 1, 128>;
using InPanels = Shape<24, HG_WARP, 3, 128>;

template cudaError_t launch<Lu, double, AcrossWarps>(const hg_batched_job &, int, cudaStream_t);
template cudaError_t launch<Inverse, Complex<float>, WithinWarp>(const hg_batched_job &, int,
                                                                 cudaStream_t);
template cudaError_t launch<Cholesky, float, AcrossWarps>(const hg_batched_job &, int,
                                                          cudaStream_t);
template cudaError_t launch<LuSolve, Complex<double>, WithinWarp>(const hg_batched_job &, int,
                                                                  cudaStream_t);
template cudaError_t launch<CholeskySolve, float, WithinWarp>(const hg_batched_job &, int,
                                                              cudaStream_t);
template cudaError_t launch<BlockedLu, Complex<float>, OneWarp>(const hg_batched_job &, int,
                                                                cudaStream_t);
template cudaError_t launch<BlockedCholesky, double, OneWarp>(const hg_batched_job &, int,
                                                              cudaStream_t);
template cudaError_t launch<BlockedInverse, Complex<float>, InPanels>(const hg_batched_job &, int,
                                                                      cudaStream_t);
template cudaError_t launch_in_place<float>(const hg_batched_job &, cudaStream_t);

} // namespace batched
