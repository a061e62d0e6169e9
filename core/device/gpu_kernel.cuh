/* The words of GPU code that differ between NVIDIA and AMD, or between generations of one vendor.
 *
 * What HIP spells as CUDA does is used directly: threadIdx, __syncthreads, atomics, __ldg, __half2
 * and its functions, and <<<...>>>. The runtime's calls keep CUDA's names, which
 * core/device/gpu_vendor.h maps. Every lane of a warp must call an hg_warp_ function together. */
#ifndef HG_CORE_DEVICE_GPU_KERNEL_CUH
#define HG_CORE_DEVICE_GPU_KERNEL_CUH

#include "core/context.h"

#define HG_DEVICE_INLINE __device__ __forceinline__
#define HG_ROLLED _Pragma("unroll 1")

#ifndef __HIPCC__

#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

constexpr int HG_WARP = 32;
constexpr unsigned HG_ALL_LANES = 0xffffffffU;

/* The most that a multiprocessor holds. */
#if __CUDA_ARCH__ == 750
constexpr int HG_RESIDENT_THREADS = 1024;
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int HG_RESIDENT_THREADS = 2048;
#else
constexpr int HG_RESIDENT_THREADS = 1536;
#endif

/* A kernel has at most `threads` per block, and few enough registers that `blocks` are resident. */
#define HG_LAUNCH_BOUNDS(threads, blocks)                                                          \
    __launch_bounds__(threads, HG_MIN(blocks, HG_RESIDENT_THREADS / (threads)))

/* The `x` of lane `lane`, counted modulo `width` within each group of `width` lanes. */
template <class Word> HG_SITE Word hg_warp_shuffle(Word x, int lane, int width = HG_WARP) {
    return __shfl_sync(HG_ALL_LANES, x, lane, width);
}

/* The `x` of the lane whose number differs from the caller's in the bits of `mask`. */
template <class Word> HG_SITE Word hg_warp_shuffle_xor(Word x, int mask) {
    return __shfl_xor_sync(HG_ALL_LANES, x, mask);
}

/* Not zero if `vote` holds in any lane, or in all of them. */
HG_SITE int hg_warp_any(int vote) {
    return __any_sync(HG_ALL_LANES, vote);
}
HG_SITE int hg_warp_all(int vote) {
    return __all_sync(HG_ALL_LANES, vote);
}

/* A barrier for the lanes of a warp, after which each sees what the others stored. */
HG_SITE void hg_warp_synchronize() {
    __syncwarp();
}

/* Like __syncthreads, but the block's warps may reach it at different places in the code. */
HG_SITE void hg_block_rendezvous() {
    __barrier_sync(0);
}

/* Starts to copy 4, 8 or 16 bytes from global to shared memory. */
template <class T> HG_SITE void hg_start_staging(T *shared, const T *global) {
    __pipeline_memcpy_async(shared, global, sizeof(T));
}

/* Waits for the copies that this thread has started. */
HG_SITE void hg_finish_staging() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

/* For constant data that is read once, and should leave the L1 cache to data that is not. */
HG_SITE uint4 hg_load_once(const uint4 *address) {
    uint4 v;
#if __CUDA_ARCH__ >= 750
    asm("ld.global.nc.L1::no_allocate.L2::128B.v4.u32 {%0,%1,%2,%3}, [%4];"
        : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
        : "l"(address));
#else /* V100 has no hint for prefetching into L2 */
    v = __ldg(address);
#endif
    return v;
}

/* Starts to bring the sector at a global address into the L2 cache. */
HG_SITE void hg_prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Tells the compiler that a pointer which was read from memory points to global memory. */
HG_SITE void hg_assume_global(const void *address) {
    __builtin_assume(__isGlobal(address));
}

/* The hardware's estimate of 1 / x, which needs Newton steps to reach full precision. */
HG_SITE float hg_rough_reciprocal(float x) {
    float estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
}
HG_SITE double hg_rough_reciprocal(double x) {
    double estimate;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    return estimate;
}

/* Keeps the compiler from merging branches that give different values of `label`. */
HG_SITE void hg_keep_branch(int label) {
    asm volatile("// branch %0" ::"r"(label) : "memory");
}

/* The capability for which the code of `kernel` that this GPU would run was written, such as 90, or
 * 0 if there is none. A new GPU may run code that was compiled for an old one. */
static inline int hg_kernel_capability(const void *kernel) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess ? attributes.ptxVersion : 0;
}

/* Other GPUs lack tensor cores for double precision, or have slow ones. */
constexpr bool hg_has_double_tensor_cores(int capability) {
    return capability == 80 || capability == 90 || capability == 100;
}
#ifdef __CUDA_ARCH__
constexpr bool HG_DOUBLE_TENSOR_CORES = hg_has_double_tensor_cores(__CUDA_ARCH__ / 10);
#else
constexpr bool HG_DOUBLE_TENSOR_CORES = false;
#endif

/* Whether HG_DOUBLE_TENSOR_CORES holds for the code of `kernel` that this GPU would run. */
static inline bool hg_uses_double_tensor_cores(const hg_device *device, const void *kernel) {
    return hg_has_double_tensor_cores(device->capability) &&
           hg_has_double_tensor_cores(hg_kernel_capability(kernel));
}

/* Only with HG_DOUBLE_TENSOR_CORES: adds an 8 x 4 times a 4 x 8 matrix to a sum. Lane 4 g + t gives
 * the left element (g, t) and the right one (t, g), and has the sums (g, 2 t) and (g, 2 t + 1). */
HG_SITE void hg_add_tensor_product(double (&sums)[2], double left, double right) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(sums[0]), "+d"(sums[1])
                 : "d"(left), "d"(right));
}

/* Likewise: adds two 8 x 8 matrices, each times the same third, to two sums. Lane 4 g + t gives
 * elements 2 t and 2 t + 1 of row g on the left, and of column g on the right. From sm_90 on this
 * is one instruction, with twice the throughput of the above. */
HG_SITE void hg_add_tensor_products(double (&upper_sums)[2], double (&lower_sums)[2],
                                    const double (&upper)[2], const double (&lower)[2],
                                    const double (&right)[2]) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
        "{%8,%9}, {%0,%1,%2,%3};"
        : "+d"(upper_sums[0]), "+d"(upper_sums[1]), "+d"(lower_sums[0]), "+d"(lower_sums[1])
        : "d"(upper[0]), "d"(lower[0]), "d"(upper[1]), "d"(lower[1]), "d"(right[0]), "d"(right[1]));
#else
    HG_UNROLL
    for (int i = 0; i < 2; i++) {
        hg_add_tensor_product(upper_sums, upper[i], right[i]);
        hg_add_tensor_product(lower_sums, lower[i], right[i]);
    }
#endif
}

/* The same with sums in single precision. Only the top 11 bits of each operand's mantissa count. */
HG_SITE void hg_add_tf32_products(float (&upper_sums)[2], float (&lower_sums)[2],
                                  const float (&upper)[2], const float (&lower)[2],
                                  const float (&right)[2]) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
                 "{%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(upper_sums[0]), "+f"(upper_sums[1]), "+f"(lower_sums[0]),
                   "+f"(lower_sums[1])
                 : "r"(__float_as_uint(upper[0])), "r"(__float_as_uint(lower[0])),
                   "r"(__float_as_uint(upper[1])), "r"(__float_as_uint(lower[1])),
                   "r"(__float_as_uint(right[0])), "r"(__float_as_uint(right[1])));
}

#else /* The same for AMD. The lanes of a wavefront run in lockstep, so they need no masks. */

#include "core/device/gpu_vendor.h"

#include <hip/hip_fp16.h>

/* The build gives the width, since the host's half of the compilation needs it too. */
constexpr int HG_WARP = HG_AMD_WAVEFRONT;

/* HIP's second bound counts wavefronts per SIMD unit, not blocks, so it is left out. */
#define HG_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads)
#ifndef __grid_constant__
#define __grid_constant__
#endif

template <class Word> HG_SITE Word hg_warp_shuffle(Word x, int lane, int width = HG_WARP) {
    return __shfl(x, lane & (width - 1), width);
}
template <class Word> HG_SITE Word hg_warp_shuffle_xor(Word x, int mask) {
    return __shfl_xor(x, mask);
}
HG_SITE int hg_warp_any(int vote) {
    return __any(vote);
}
HG_SITE int hg_warp_all(int vote) {
    return __all(vote);
}
HG_SITE void hg_warp_synchronize() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
HG_SITE void hg_block_rendezvous() {
    __syncthreads(); /* the hardware counts the wavefronts that arrive, wherever they are */
}
template <class T> HG_SITE void hg_start_staging(T *shared, const T *global) {
    *shared = *global;
}
HG_SITE void hg_finish_staging() {
}
HG_SITE uint4 hg_load_once(const uint4 *address) {
    return *address;
}
HG_SITE void hg_prefetch(const void *) {
}
HG_SITE void hg_assume_global(const void *) {
}
HG_SITE float hg_rough_reciprocal(float x) {
    return __builtin_amdgcn_rcpf(x);
}
HG_SITE double hg_rough_reciprocal(double x) {
    return __builtin_amdgcn_rcp(x);
}
HG_SITE void hg_keep_branch(int label) {
    asm volatile("; branch %0" ::"v"(label) : "memory");
}
static inline int hg_kernel_capability(const void *) {
    return 0;
}
constexpr bool HG_DOUBLE_TENSOR_CORES = false;
static inline bool hg_uses_double_tensor_cores(const hg_device *, const void *) {
    return false;
}
HG_SITE void hg_add_tensor_product(double (&)[2], double, double) {
    __builtin_trap();
}
HG_SITE void hg_add_tensor_products(double (&)[2], double (&)[2], const double (&)[2],
                                    const double (&)[2], const double (&)[2]) {
    __builtin_trap();
}
HG_SITE void hg_add_tf32_products(float (&)[2], float (&)[2], const float (&)[2],
                                  const float (&)[2], const float (&)[2]) {
    __builtin_trap();
}

#endif

/* The largest `x` within each group of `Width` lanes. */
template <int Width> HG_DEVICE_INLINE unsigned hg_warp_largest(unsigned x) {
    HG_UNROLL
    for (int distance = Width / 2; distance > 0; distance /= 2)
        x = max(x, hg_warp_shuffle_xor(x, distance));
    return x;
}
#if __CUDA_ARCH__ >= 800
template <> HG_DEVICE_INLINE unsigned hg_warp_largest<HG_WARP>(unsigned x) {
    return __reduce_max_sync(HG_ALL_LANES, x);
}
#endif

/* Lets a kernel that has no static shared memory ask for all that a block can have: `*bytes`. */
static inline cudaError_t hg_allow_all_shared_memory(const void *kernel, int *bytes) {
    int device = 0;
    cudaError_t error = cudaGetDevice(&device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    return error != cudaSuccess
               ? error
               : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, *bytes);
}

/* The stream on which the context's kernels are launched. */
static inline cudaStream_t hg_launch_stream(const hg_context *context) {
    return (cudaStream_t)context->device.stream;
}

#endif
