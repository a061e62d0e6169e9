/* Kernels that are launched while the one before them in the stream still runs, which hides most
 * of the launch's latency. NVIDIA calls this programmatic dependent launch, and has it from sm_90
 * on. On other GPUs these are ordinary launches. */
#ifndef HG_CORE_DEVICE_GPU_CHAIN_CUH
#define HG_CORE_DEVICE_GPU_CHAIN_CUH

#include "core/device/device.h"
#include "core/device/gpu_kernel.cuh"

/* The first statement of a chained kernel. It waits until the kernel before has ended, and lets the
 * next one start and wait in its turn. That one holds multiprocessors while it waits, so a chained
 * kernel must not wait for a kernel on another stream of its own GPU. */
HG_DEVICE_INLINE void hg_follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
} hg_launch_shape;

/* `kernel` must begin with hg_follow_previous_kernel. `name` is for the message of a failure. */
template <class... Parameters, class... Arguments>
static hg_status hg_launch_chained(hg_context *context, const char *name,
                                   void (*kernel)(Parameters...), hg_launch_shape shape,
                                   const Arguments &...arguments) {
#ifndef __HIPCC__
    /* Code that was compiled for an older GPU does not wait. */
    static const bool follows = hg_kernel_capability((const void *)kernel) >= 90;
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {
        shape.grid, shape.block, shape.shared_bytes, hg_launch_stream(context), &early, follows};
    (void)cudaLaunchKernelEx(&config, kernel, arguments...); /* it also sets the last error */
#else
    kernel<<<shape.grid, shape.block, shape.shared_bytes, hg_launch_stream(context)>>>(
        arguments...);
#endif
    return hg_check_launch(context, name);
}

#endif
